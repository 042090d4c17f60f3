// One reflection on one frame: the background plane, the sum and its variance.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reference/estimate.hpp"
#include "reference/frames.hpp"

namespace braggbench::reference {

inline constexpr std::size_t kLeastBackground = 6;  // pixels

struct Sample {
  GridPoint offset;  // from the centre pixel
  std::int32_t value = 0;
};

using Samples = std::vector<Sample>;

struct Summation {
  Estimate intensity;
  Estimate variance;
  Estimate background;
  Estimate background_pixels;
};

struct FrameSum {
  std::optional<Summation> sums;  // nothing if the background cannot be fitted
  Samples background;             // what is left of it without the outliers
  bool is_doubtful = false;       // rounding decides whether it can be fitted
};

FrameSum sum_reflection(const Samples& signal, const Samples& background, double gain,
                        const Rounding& rounding);

}  // namespace braggbench::reference
