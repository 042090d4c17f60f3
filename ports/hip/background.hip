#include "ports/common/gpu/background.cuh"
#include "ports/hip/card.cuh"
#include "ports/hip/variants.hpp"

namespace braggbench::ports::hip {

std::vector<bb_variant> background_variants() { return gpu::background_variants<Card>(); }

}  // namespace braggbench::ports::hip
