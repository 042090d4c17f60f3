// How the tuned variants launch on a GPU. A `map` clause would cost a copy for each launch, and
// leave the step in global memory, where each field takes a load and a register. OpenMP passes
// only scalars as a kernel's parameters, so the step travels as words. Clang's `ompx_bare` then
// starts the grid as it is given, without OpenMP's runtime in the kernel.
#pragma once

#include <cstdint>
#include <utility>

#include "ports/common/functors/range_device.hpp"
#include "ports/openmp-target/wave.hpp"

namespace braggbench::ports::openmp_target {

template <class Step>
struct CountedStep {
  Step step;
  std::uint64_t count;
};

template <std::size_t kCount>
struct Words {
  std::uint64_t values[kCount];
};

template <class Step, class... Word>
void launch_words(int device, int blocks, Word... words) {
#pragma omp target teams ompx_bare device(device) num_teams(blocks) thread_limit(kRangeBlockThreads)
  {
    const auto work = __builtin_bit_cast(CountedStep<Step>, Words<sizeof...(Word)>{{words...}});
    const std::uint64_t number = std::uint64_t{own_block()} * kRangeBlockThreads + own_thread();
    if (number < work.count) work.step(number);
  }
}

template <class Step, std::size_t... kWord>
void launch_as_words(int device, const CountedStep<Step>& work,
                     std::index_sequence<kWord...> /*numbers*/) {
  const auto words = bit_cast<Words<sizeof...(kWord)>>(work);
  const auto blocks = static_cast<int>((work.count - 1) / kRangeBlockThreads + 1);
  launch_words<Step>(device, blocks, words.values[kWord]...);
}

// Calls step(number) in a thread of its own for each number under `count`.
template <class Step>
void launch_bare(int device, std::uint64_t count, const Step& step) {
  constexpr std::size_t kWords = sizeof(CountedStep<Step>) / sizeof(std::uint64_t);
  launch_as_words(device, CountedStep<Step>{step, count}, std::make_index_sequence<kWords>{});
}

}  // namespace braggbench::ports::openmp_target
