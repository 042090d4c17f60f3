#include "ports/common/gpu/ceilings.cuh"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {

const void* Context::any_kernel() {
  return reinterpret_cast<const void*>(gpu::read_memory<gpu::Nvidia>);
}

std::optional<bb_operations> Context::measure_ceilings() {
  return gpu::measure_ceilings<gpu::Nvidia>(*this);
}

}  // namespace braggbench::ports::cuda
