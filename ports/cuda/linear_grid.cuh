// Launches over a plain range of numbers.
#pragma once

#include <cstdint>

#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {

inline constexpr unsigned kLinearBlock = 128;

// The last block may reach past the range.
__device__ __forceinline__ std::uint64_t thread_number() {
  return std::uint64_t{blockIdx.x} * kLinearBlock + threadIdx.x;
}

template <class... Arguments>
void launch_linear(const Context& context, std::uint64_t threads, void (*kernel)(Arguments...),
                   const Arguments&... arguments) {
  const auto blocks = static_cast<unsigned>((threads + kLinearBlock - 1) / kLinearBlock);
  kernel<<<blocks, kLinearBlock, 0, context.stream()>>>(arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace braggbench::ports::cuda
