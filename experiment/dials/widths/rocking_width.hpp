// The width of a sweep's rocking curve, from its strong spots. docs/frames.md has the
// rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "experiment/dials/widths/spot_search.hpp"
#include "support/input_error.hpp"

namespace braggbench::expt {

struct RockingWidth {
  double sigma_m_rad = 0;
  std::optional<WidthByResolution> by_resolution;  // if the inner spots are clearly wider
  std::size_t spot_count = 0;                      // that it rests on
};

struct NoRockingWidth : InputError {
  using InputError::InputError;
};

// The sweep's frame 0 is the search's `first_frame`. With too few spots it throws NoRockingWidth.
RockingWidth estimate_rocking_width(const Experiment& sweep, std::uint32_t first_frame,
                                    const SpotSearch& search);

}  // namespace braggbench::expt
