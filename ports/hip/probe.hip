#include "ports/common/gpu/ceilings.cuh"
#include "ports/hip/card.cuh"
#include "ports/hip/context.hpp"

namespace braggbench::ports::hip {

const void* Context::any_kernel() { return reinterpret_cast<const void*>(gpu::read_memory<Card>); }

std::optional<bb_operations> Context::measure_ceilings() {
  return gpu::measure_ceilings<Card>(*this);
}

}  // namespace braggbench::ports::hip
