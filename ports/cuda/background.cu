#include "ports/common/gpu/background.cuh"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> background_variants() { return gpu::background_variants<gpu::Nvidia>(); }

}  // namespace braggbench::ports::cuda
