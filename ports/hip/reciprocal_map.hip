#include "ports/common/gpu/reciprocal_map.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"

namespace braggbench::ports::hip {

std::vector<bb_variant> reciprocal_map_variants() { return gpu::reciprocal_map_variants<Card>(); }

}  // namespace braggbench::ports::hip
