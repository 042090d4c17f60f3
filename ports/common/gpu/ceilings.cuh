// The most that a card does in a second, from kernels that do one thing only.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <memory>

#include "ports/common/gpu/linear_grid.cuh"

namespace braggbench::ports::gpu {

template <class Number>
struct MultiplyAdd {
  using Real = Number;
  Real factor = 0.75;
  Real term = 0.5;

  __device__ Real operator()(Real x) const { return factor * x + term; }
};

// One instruction of the special unit, since denormals are flushed.
struct Exponential {
  using Real = float;

  __device__ Real operator()(Real x) const { return ::exp2f(-x); }
};

// Several chains hide the latency of each, and long rounds the cost of the loop.
inline constexpr int kChains = 8;
inline constexpr int kLinksPerRound = 64;

// No chain ends below zero, but a compiler cannot know that of `least`.
template <class Card, class Link>
__global__ void follow_chains(Link link, std::uint32_t rounds, double least, double* sink) {
  typename Link::Real chains[kChains];
  for (int n = 0; n < kChains; ++n) chains[n] = static_cast<float>(threadIdx.x + n);
#pragma unroll 1
  for (std::uint32_t round = 0; round < rounds; ++round) {
#pragma unroll
    for (int n = 0; n < kChains * kLinksPerRound; ++n)
      chains[n % kChains] = link(chains[n % kChains]);
  }
  double sum = 0;
  for (const auto end : chains) sum += end;
  if (sum < least) *sink = sum;
}

struct alignas(16) WidestLoad {
  std::uint64_t low;
  std::uint64_t high;
};

inline constexpr unsigned kLoadsPerThread = 4;

// The memory is all zeros, so nothing is written.
template <class Card>
__global__ void read_memory(WidestLoad* memory) {
  const WidestLoad* own =
      memory + std::uint64_t{blockIdx.x} * Card::kBlockThreads * kLoadsPerThread + threadIdx.x;
  std::uint64_t bits = 0;
  for (unsigned n = 0; n < kLoadsPerThread; ++n) {
    const WidestLoad loaded = own[n * Card::kBlockThreads];
    bits |= loaded.low | loaded.high;
  }
  if (bits != 0) memory->low = bits;
}

// The best of the repetitions that fit in 40 ms. start(rounds) starts rounds x `work`, and they
// double until a repetition dwarfs the wait for it.
template <class Start>
double best_rate(Stream& stream, double work, const Start& start) {
  const auto seconds_for = [&](std::uint32_t rounds) {
    const auto began = std::chrono::steady_clock::now();
    start(rounds);
    stream.wait("measuring a ceiling");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  };
  seconds_for(1);  // loads the kernel
  double best = 0;
  std::uint32_t rounds = 1;
  for (double spent_seconds = 0; spent_seconds < 0.04;) {
    const double seconds = seconds_for(rounds);
    best = std::max(best, rounds * work / seconds);
    spent_seconds += seconds;
    if (seconds < 0.004) rounds *= 2;
  }
  return best;
}

template <class Card>
bb_operations measure_ceilings(Context& context) {
  // Far more than any cache holds.
  constexpr std::size_t kMemoryBytes = std::size_t{1} << 30U;
  constexpr std::size_t kLinkBytes = std::size_t{1} << 25U;
  Stream& stream = context.stream();
  const std::unique_ptr<bb_buffer> memory = context.allocate(kMemoryBytes);
  stream.start_clearing(memory->data(), kMemoryBytes);
  const std::shared_ptr<void> pinned = context.allocate_pinned(kLinkBytes);
  std::memset(pinned.get(), 0, kLinkBytes);

  const auto rate_of = [&](auto link) {
    const DeviceShape shape = context.shape();
    const unsigned threads = 4 * shape.multiprocessors * shape.multiprocessor_threads;
    return best_rate(stream, 1.0 * threads * kChains * kLinksPerRound, [&](std::uint32_t rounds) {
      stream.start(linear_grid<Card>(threads), follow_chains<Card, decltype(link)>, link, rounds,
                   0.0, reinterpret_cast<double*>(memory->data()));
    });
  };
  bb_operations per_second{};
  per_second.struct_size = sizeof per_second;
  per_second.memory_bytes = best_rate(stream, kMemoryBytes, [&](std::uint32_t rounds) {
    const Grid grid = linear_grid<Card>(kMemoryBytes / sizeof(WidestLoad) / kLoadsPerThread);
    for (std::uint32_t round = 0; round < rounds; ++round)
      stream.start(grid, read_memory<Card>, reinterpret_cast<WidestLoad*>(memory->data()));
  });
  per_second.link_bytes = best_rate(stream, kLinkBytes, [&](std::uint32_t rounds) {
    for (std::uint32_t round = 0; round < rounds; ++round)
      stream.start_upload(memory->data(), pinned.get(), kLinkBytes);
  });
  per_second.fp32 = rate_of(MultiplyAdd<float>{});
  per_second.fp64 = rate_of(MultiplyAdd<double>{});
  per_second.special = rate_of(Exponential{});
  return per_second;
}

}  // namespace braggbench::ports::gpu
