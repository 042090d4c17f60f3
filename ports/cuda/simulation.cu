#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/gpu/simulation.cuh"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> simulation_variants() { return gpu::simulation_variants<gpu::Nvidia>(); }

}  // namespace braggbench::ports::cuda
