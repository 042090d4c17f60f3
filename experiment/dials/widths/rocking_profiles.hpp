// How the counts of a sweep's strong reflections are spread over its frames.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "experiment/dials/prediction.hpp"
#include "experiment/dials/widths/spot_search.hpp"

namespace braggbench::expt {

// The sums of one box of pixels, less their background. No threshold has cut their tails.
struct RockingProfile {
  double z = 0;  // as predicted
  double zeta = 0;
  double d_A = 0;
  std::uint32_t first_frame = 0;
  std::vector<double> counts;  // by frame
  std::vector<double> variances;
  // How far from z the box is clear of other reflections, if their curves are as wide as its own.
  double clear_frames = INFINITY;
};

class RockingProfiles {
 public:
  // The sweep's frame 0 is the search's `first_frame`.
  RockingProfiles(const Experiment& sweep, std::uint32_t first_frame, const SpotSearch& search);

  // Of the predictions that are centred on these frames and have a strong spot on them.
  [[nodiscard]] std::vector<RockingProfile> on(FrameRange wedge) const;

 private:
  struct Box;

  [[nodiscard]] const Prediction* prediction_of(const bb_spot& spot, double z) const;
  [[nodiscard]] std::vector<Box> boxes_on(FrameRange wedge) const;
  [[nodiscard]] std::vector<const Prediction*> near_by_column(FrameRange wedge) const;
  [[nodiscard]] static double clear_frames(const Box& box,
                                           std::span<const Prediction* const> by_column);

  const Experiment& sweep_;
  std::uint32_t first_frame_;
  const SpotSearch& search_;
  std::vector<Prediction> predictions_;  // by index
};

}  // namespace braggbench::expt
