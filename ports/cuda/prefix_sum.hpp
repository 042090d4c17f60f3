// Exclusive prefix sums, in a file of their own because CUB is slow to compile.
#pragma once

#include <cstdint>

#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {

// In place.
void sum_prefixes(Context& context, std::uint64_t* values, std::uint64_t count);

}  // namespace braggbench::ports::cuda
