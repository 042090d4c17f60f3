#include "ports/common/gpu/fft.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"
#include "ports/hip/context.hpp"

namespace braggbench::ports::hip {

std::vector<bb_variant> fft_variants() { return gpu::fft_variants<Card, Context, kFftLibrary>(); }

}  // namespace braggbench::ports::hip
