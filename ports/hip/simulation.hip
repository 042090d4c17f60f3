#include "ports/common/gpu/simulation.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"

namespace braggbench::ports::hip {

std::vector<bb_variant> simulation_variants() { return gpu::simulation_variants<Card>(); }

}  // namespace braggbench::ports::hip
