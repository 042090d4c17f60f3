#include "ports/common/gpu/direct_sum.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"
#include "ports/hip/context.hpp"

namespace braggbench::ports::hip {

std::vector<bb_variant> direct_sum_variants() {
  return gpu::direct_sum_variants<Card, Context, kFftLibrary>();
}

}  // namespace braggbench::ports::hip
