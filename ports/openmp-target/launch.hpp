// The target regions that run steps.
#pragma once

#include <algorithm>
#include <cstdint>

#include <omp.h>

#include "ports/common/functors/range_device.hpp"
#include "ports/common/gpu/wave_team.hpp"
#include "ports/openmp-target/context.hpp"
#include "ports/openmp-target/intrinsics.hpp"
#include "ports/openmp-target/wave.hpp"

namespace braggbench::ports::openmp_target {

using BaselineDevice = RangeDevice<Context, false>;
using TunedDevice = RangeDevice<Context, true>;

// A GPU's block is an OpenMP team. On a CPU one team has all the threads.
inline int teams_for(std::uint64_t threads) {
  if (!Context::kIsForGpu) return 1;
  return static_cast<int>(
      std::min<std::uint64_t>((threads - 1) / kRangeBlockThreads + 1, 1U << 22U));
}

// The runtime may give fewer teams or threads than it is asked for, so both loops take strides.
template <class Step>
void Context::each(std::uint64_t count, const Step& step) const {
  const int teams = teams_for(count);
#pragma omp target device(device_) map(to : step)
#pragma omp teams num_teams(teams) thread_limit(kRangeBlockThreads)
#pragma omp parallel
  {
    const std::uint64_t threads = omp_get_num_threads();
    const std::uint64_t stride = omp_get_num_teams() * threads;
    for (std::uint64_t number = omp_get_team_num() * threads + omp_get_thread_num(); number < count;
         number += stride)
      step(number);
  }
}

template <class Step>
BB_STEP void take_waves_share(std::uint64_t count, const Step& step) {
  const std::uint64_t waves = omp_get_num_threads() / Wave::kSize;
  const std::uint64_t wave = omp_get_thread_num() / Wave::kSize;
#ifdef BB_DEVICE_PASS
  [[clang::loader_uninitialized]] static std::uint64_t shared[kRangeBlockThreads / Wave::kSize]
                                                             [kScratchWordsOf<Step>];
#pragma omp allocate(shared) allocator(omp_pteam_mem_alloc)
  if (waves == 0) __builtin_trap();
  if (wave >= waves) return;
  gpu::WaveTeam<Wave, Intrinsics> team(shared[wave]);
#else
  std::uint64_t scratch[kScratchWordsOf<Step>]{};
  gpu::WaveTeam<Wave, Intrinsics> team(scratch);
#endif
  const std::uint64_t stride = omp_get_num_teams() * waves;
  for (std::uint64_t number = omp_get_team_num() * waves + wave; number < count; number += stride)
    step(team, number);
}

template <class Step>
void Context::each_wave(std::uint64_t count, const Step& step) const {
  const int teams = teams_for(count * wave_threads_);
#pragma omp target device(device_) map(to : step)
#pragma omp teams num_teams(teams) thread_limit(kRangeBlockThreads)
#pragma omp parallel
  take_waves_share(count, step);
}

}  // namespace braggbench::ports::openmp_target
