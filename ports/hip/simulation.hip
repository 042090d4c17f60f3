#include "ports/common/gpu/simulation.cuh"
#include "ports/hip/card.cuh"
#include "ports/hip/variants.hpp"

namespace braggbench::ports::hip {

std::vector<bb_variant> simulation_variants() { return gpu::simulation_variants<Card>(); }

}  // namespace braggbench::ports::hip
