// One frame with the masks of all lattices on it, and what each reflection has there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "reference/signal_masks.hpp"
#include "reference/summation.hpp"

namespace braggbench::reference {

inline constexpr int kBackgroundReach = 31;  // rows and columns from the centre pixel
inline constexpr int kClearanceReach = 3;    // likewise, from a mask to what is kept clear of it

// By the number of the prediction.
using Masks = std::map<std::uint32_t, SignalMask>;

// Of the reasons to discard a reflection, the lowest; BB_SUMMED if neither is one.
inline int first_reason(int status, int other) {
  if (status == BB_SUMMED) return other;
  return other == BB_SUMMED ? status : std::min(status, other);
}

struct Measurement {
  int status = BB_SUMMED;
  Samples signal;
  Samples seam;  // those of the signal that touch a part of its ellipse which was cut off
  FittedBackground background;
};

class MaskedFrame {
 public:
  MaskedFrame(const bb_integration& problem, std::uint32_t frame, const Masks& masks);

  [[nodiscard]] FramePanel panel_for(std::uint32_t number) const {
    return panel_of(*problem_.spot_finding->frames, problem_.predictions[number].panel);
  }
  [[nodiscard]] Measurement measure(std::uint32_t number, const SignalMask& mask,
                                    const Rounding& rounding) const;

 private:
  [[nodiscard]] int flaw_of(const FramePanel& panel, GridPoint pixel) const;
  [[nodiscard]] Samples nearest_background(const FramePanel& panel, GridPoint centre,
                                           std::size_t wanted) const;

  const bb_integration& problem_;
  FramePixels pixels_;
  Territories territories_;
  std::vector<std::uint32_t> claims_;  // how many masks hold each pixel
  std::vector<bool> is_near_signal_;
};

}  // namespace braggbench::reference
