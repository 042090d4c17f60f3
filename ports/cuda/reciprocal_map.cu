#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/gpu/reciprocal_map.cuh"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> reciprocal_map_variants() {
  return gpu::reciprocal_map_variants<gpu::Nvidia>();
}

}  // namespace braggbench::ports::cuda
