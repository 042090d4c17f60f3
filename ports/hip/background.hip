#include "ports/common/gpu/background.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"

namespace braggbench::ports::hip {

std::vector<bb_variant> background_variants() { return gpu::background_variants<Card>(); }

}  // namespace braggbench::ports::hip
