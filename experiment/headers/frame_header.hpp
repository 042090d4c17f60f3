// The beam, detector and goniometer that a file of frames describes, as DIALS's models.
// docs/processing.md says what is read, and what is not trusted.
#pragma once

#include <optional>

#include "experiment/dials/lists/entries.hpp"
#include "formats/images/frame_file.hpp"

namespace braggbench::expt {

// The file may be sound, but only an experiment list can describe it.
struct UntrustedHeader : InputError {
  using InputError::InputError;
};

struct Sensor {
  std::string material;  // "Si", "CdTe" or "GaAs"; empty for one without parallax
  double thickness_mm = 0;
};

struct FrameHeader {
  // With the sensor's attenuation at that frame's wavelength.
  [[nodiscard]] Json detector_at(std::uint32_t frame) const;
  [[nodiscard]] Json beam_at(std::uint32_t frame) const;

  std::uint32_t frame_count = 1;
  std::vector<double> wavelengths_A;  // one for all frames, or one for each
  Json detector;
  Sensor sensor;
  Json goniometer;  // null if there is none; the angle of its scan axis is given as 0
  double start_deg = 0;
  double step_deg = 0;  // 0 for stills
};

FrameHeader read_frame_header(const std::filesystem::path& path, const FrameFile& file);

}  // namespace braggbench::expt
