// A serial experiment: each pulse has its own spectrum and meets a crystal in its own orientation.
// Both follow from the seed and the image's number alone. docs/campaigns.md gives the formulas.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/case_file.hpp"
#include "experiment/nanobragg/exposure.hpp"
#include "model/noise.hpp"

namespace braggbench {

// All that the pulses share.
struct SerialExperiment {
  SerialExperiment(const Case& source, InputContext& context);

  [[nodiscard]] const Detector& detector() const { return spots.detector; }

  ExposureFacts facts;
  Simulation spots;
  std::optional<Background> background;
  std::optional<double> bandwidth_eV;  // FWHM of a pulse's envelope, if it has one
  double jitter_eV = 0;                // standard deviation of the envelope's centre
  std::string input_hash;
};

// One image's problems. They point to the experiment's tables, so it must outlive them.
class Pulse {
 public:
  Pulse(const SerialExperiment& experiment, NoiseStream stream);
  Pulse(const Pulse&) = delete;
  Pulse& operator=(const Pulse&) = delete;

  [[nodiscard]] NoiseStream stream() const { return stream_; }
  [[nodiscard]] const bb_simulation& spots() const { return spots_; }
  // Null if there is none. It has no base image.
  [[nodiscard]] const bb_background* background() const {
    return background_ ? &*background_ : nullptr;
  }
  [[nodiscard]] double mean_wavelength_A() const;

 private:
  struct WeightedBeam {
    // Multiplies each weight by its factor, and keeps the sum of the weights.
    const bb_beam* reweigh(const bb_beam& original, const std::vector<double>& factors);

    std::vector<bb_source> sources;
    bb_beam view{};
  };

  NoiseStream stream_;
  WeightedBeam spots_beam_;
  WeightedBeam background_beam_;
  View<bb_simulation> spots_;
  bb_crystal crystal_;
  std::optional<View<bb_background>> background_;
};

}  // namespace braggbench
