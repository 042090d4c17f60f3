// The parts of the kernel "direct_sum" that have files of their own.
#pragma once

#include "datasets/draws.hpp"
#include "kernels/common/variation.hpp"
#include "model/direct_sum.hpp"

namespace braggbench {

namespace random {
DirectSum draw_direct_sum(Draws& draws);
}  // namespace random

void vary_sum(DirectSum& sum, const Variation& variation);
Simplifications<DirectSum> simplifications_of(const DirectSum& data);

}  // namespace braggbench
