#include "ports/common/gpu/fft.cuh"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> fft_variants() {
  return gpu::fft_variants<gpu::Nvidia, Context, gpu::FftLibrary::cufft>();
}

}  // namespace braggbench::ports::cuda
