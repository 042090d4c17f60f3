// A problem's siblings have its sizes, its features and its work, and other values in every array.
#pragma once

#include <cstdint>

#include "datasets/problem_data.hpp"

namespace braggbench {

// Each kernel that has BB_PART_ flags has these two. The third stands for all that they leave out.
inline constexpr std::uint64_t kFirstPart = 1;
inline constexpr std::uint64_t kSecondPart = 2;
inline constexpr std::uint64_t kUnnamedParts = 4;
inline constexpr std::uint64_t kAllParts = kFirstPart | kSecondPart | kUnnamedParts;

bool has_named_parts(const Problem& problem);

// For one seed, a part that is varied gets the same values whichever others are.
ProblemData sibling_of(ProblemData data, std::uint64_t seed,
                       std::uint64_t varied_parts = kAllParts);

}  // namespace braggbench
