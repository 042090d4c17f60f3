#include "ports/common/gpu/direct_sum.cuh"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> direct_sum_variants() {
  return gpu::direct_sum_variants<gpu::Nvidia, Context, gpu::FftLibrary::cufft>();
}

}  // namespace braggbench::ports::cuda
