#include "ports/common/gpu/noise.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"

namespace braggbench::ports::hip {

std::vector<bb_variant> noise_variants() { return gpu::noise_variants<Card>(); }

}  // namespace braggbench::ports::hip
