// Launches over a plain range of numbers.
#pragma once

#include <cstdint>

#include "ports/common/gpu/kernel.cuh"

namespace braggbench::ports::gpu {

// The last block may reach past the range.
template <class Card>
__device__ __forceinline__ std::uint64_t thread_number() {
  return std::uint64_t{blockIdx.x} * Card::kBlockThreads + threadIdx.x;
}

template <class Card>
Grid linear_grid(std::uint64_t threads) {
  const std::uint64_t blocks = (threads + Card::kBlockThreads - 1) / Card::kBlockThreads;
  return {{static_cast<unsigned>(blocks), 1, 1}, {Card::kBlockThreads, 1}};
}

template <class Card>
Grid wave_grid(const Context& context, std::uint64_t waves) {
  return linear_grid<Card>(waves * context.shape().wave_threads);
}

}  // namespace braggbench::ports::gpu
