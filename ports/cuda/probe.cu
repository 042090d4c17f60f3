#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {
namespace {

__global__ void do_nothing() {}

}  // namespace

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

}  // namespace braggbench::ports::cuda
