// Problems with the bytes of a given one, and less or more work. They tell the cost of a copy from
// that of computing.
#pragma once

#include <optional>
#include <vector>

#include "datasets/problem_data.hpp"

namespace braggbench {

// Together they hold at least the problem's bytes, in and out, and as little work as can be. There
// are none where the bytes decide the work, as in a transform.
std::vector<ProblemData> lighter_pieces(const ProblemData& data);

inline constexpr int kHeavierFactor = 16;

// With that many times the terms and the same outputs, if a small number decides them.
std::optional<ProblemData> heavier_problem(ProblemData data);

// No pixel is bright enough to be strong, though each must still be looked at.
SpotFindingData without_strong_pixels(SpotFindingData data);
SpotFindingData first_pixel_of(const SpotFindingData& data);

}  // namespace braggbench
