// Integrated reflections and strong spots, as text. docs/frames.md explains the columns.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "experiment/dials/recording.hpp"

namespace braggbench::expt {

struct Integrated {
  const Experiment* experiment = nullptr;
  Prediction prediction;
  bb_reflection sums{};
  double gain = 1;  // the units of `sums` for one photon

  [[nodiscard]] const Panel& panel() const {
    return experiment->detector->panels()[prediction.hit.panel];
  }
  [[nodiscard]] bool is_summed() const { return static_cast<int>(sums.status) == BB_SUMMED; }
  [[nodiscard]] std::string_view status() const {
    return kReflectionStatuses.at(static_cast<std::size_t>(sums.status));
  }
};

// As in DIALS, image number n covers z from n - 1 to n.
double z_of_frame_zero(const Experiment& experiment);

std::string encode_reflections_tsv(std::span<const Integrated> reflections);

inline constexpr std::string_view kSpotsHeader =
    "lattice\tpanel\tx\ty\tz\tpixels\tcounts\thf\tkf\tlf\n";
std::string encode_spot_rows(const Recording& recording, std::span<const bb_spot> spots);

}  // namespace braggbench::expt
