// How good a frame is, by the figures that DIALS gives a beamline. docs/service.md explains them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace braggbench {

struct RatedSpot {
  double radius_per_A;  // 1 / d, above 0
  double photons;
};

struct ResolutionEstimate {
  double dmin_A = -1;
  double noisiness = -1;  // near 0 if the spots thin out steadily
};

// The estimates stay -1 with ten spots or fewer off the ice rings.
struct FrameQuality {
  std::size_t spots = 0;
  std::size_t spots_without_ice = 0;
  std::size_t spots_above_4_A = 0;
  double photons_without_ice = 0;
  double dmin_by_signal_A = -1;
  ResolutionEstimate by_knee;
  ResolutionEstimate by_shells;
};

// `ice_width_per_A2` is that of each ring, in 1 / d^2. Without it no spot counts as ice.
FrameQuality rate_frame(std::span<const RatedSpot> spots, std::optional<double> ice_width_per_A2);

}  // namespace braggbench
