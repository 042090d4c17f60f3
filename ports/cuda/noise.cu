#include "ports/common/gpu/noise.cuh"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> noise_variants() { return gpu::noise_variants<gpu::Nvidia>(); }

}  // namespace braggbench::ports::cuda
