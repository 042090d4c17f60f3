#include "ports/common/gpu/fft.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"
#include "ports/hip/context.hpp"

namespace braggbench::ports::hip {

std::vector<bb_variant> fft_variants() {
#ifdef __HIP_PLATFORM_NVIDIA__
  // There hipFFT would only pass each call on to cuFFT.
  return gpu::fft_variants<Card, Context, gpu::FftLibrary::cufft>();
#else
  return gpu::fft_variants<Card, Context, gpu::FftLibrary::hipfft>();
#endif
}

}  // namespace braggbench::ports::hip
