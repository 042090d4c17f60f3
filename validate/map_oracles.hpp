// The oracles of the reciprocal map and its transform. The reference solves both whole.
#pragma once

#include <vector>

#include "model/problem.hpp"
#include "validate/oracle.hpp"

namespace braggbench {

std::vector<Oracle> reciprocal_map_oracles(const Problem& problem);
std::vector<Oracle> fft_oracles(const Problem& problem);

}  // namespace braggbench
