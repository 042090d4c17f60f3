// Two symmetry mates at m + d and m - d scatter as exp(2 pi i H.m) 2 cos(2 pi H.d), which saves one
// sine in four. Pairs about one axis or centre share m, and then cost a cosine each.
#pragma once

#include <cstdint>
#include <vector>

#include "model/direct_sum.h"

namespace braggbench::ports {

// In a site: few enough to be summed in float.
inline constexpr std::uint32_t kMostMates = 24;

// For each site, the operator that gives m and then those that give each d.
struct MatePairs {
  std::vector<bb_operator> operators;
  std::uint32_t pairs_per_site = 0;  // 0 for an odd number of operators
};

MatePairs pair_mates(const bb_operator* symmetry, std::uint32_t count);

}  // namespace braggbench::ports
