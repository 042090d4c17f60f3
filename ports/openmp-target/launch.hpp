// The target regions that run steps.
#pragma once

#include <cstdint>

#include <omp.h>

#include "ports/common/functors/range_device.hpp"
#include "ports/common/gpu/wave_team.hpp"
#include "ports/openmp-target/bare_launch.hpp"
#include "ports/openmp-target/context.hpp"
#include "ports/openmp-target/intrinsics.hpp"
#include "ports/openmp-target/wave.hpp"

namespace braggbench::ports::openmp_target {

using BaselineDevice = RangeDevice<Context, false>;
using TunedDevice = RangeDevice<Context, true>;

template <class Step>
void Context::each(std::uint64_t count, const Step& step) const {
#pragma omp target teams distribute parallel for device(device_) map(to : step)
  for (std::uint64_t number = 0; number < count; ++number) step(number);
}

template <class Step>
void Context::each_tuned(std::uint64_t count, const Step& step) const {
  if constexpr (kIsForGpu) {
    launch_bare(device_, count, step);
  } else {
    each(count, step);
  }
}

// Gives a team's step to each run of Wave::kSize threads.
template <class Step>
struct ByWaves {
  Step step;

  BB_STEP void operator()(std::uint64_t thread) const {
#ifdef BB_DEVICE_PASS
    constexpr unsigned kWaves = kRangeBlockThreads / Wave::kSize;
    [[clang::loader_uninitialized]] static std::uint64_t shared[kWaves][kScratchWordsOf<Step>];
#pragma omp allocate(shared) allocator(omp_pteam_mem_alloc)
    std::uint64_t* scratch = shared[thread / Wave::kSize % kWaves];
#else
    std::uint64_t scratch[kScratchWordsOf<Step>]{};
#endif
    gpu::WaveTeam<Wave, Intrinsics> team(scratch);
    step(team, thread / Wave::kSize);
  }
};

template <class Step>
void Context::each_wave(std::uint64_t count, const Step& step) const {
  each_tuned(count * wave_threads_, ByWaves<Step>{step});
}

}  // namespace braggbench::ports::openmp_target
