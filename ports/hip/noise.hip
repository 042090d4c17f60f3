#include "ports/common/gpu/noise.cuh"
#include "ports/hip/card.cuh"
#include "ports/hip/variants.hpp"

namespace braggbench::ports::hip {

std::vector<bb_variant> noise_variants() { return gpu::noise_variants<Card>(); }

}  // namespace braggbench::ports::hip
