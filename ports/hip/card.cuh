// The card that this build is for. ports/common/gpu/nvidia.cuh says what each member means.
#pragma once

#include <algorithm>
#include <cstdint>

#include <hip/hip_runtime.h>

#include "ports/common/arithmetic/steps.hpp"

#ifdef __HIP_PLATFORM_NVIDIA__
// HIP's own ballots and shuffles take no mask, and nvcc has dropped those.
#include "ports/common/gpu/nvidia.cuh"
#endif

namespace braggbench::ports::hip {

#ifdef __HIP_PLATFORM_NVIDIA__
using Card = gpu::Nvidia;
#else
struct Amd {
  struct Wave {
    // 64 on Instinct and 32 on Radeon cards. It only holds in device code.
#ifdef __GFX9__
    static constexpr int kSize = 64;
#else
    static constexpr int kSize = 32;
#endif

    BB_STEP static int lane() { return static_cast<int>(threadIdx.x % kSize); }
    BB_STEP static void meet() {
#ifdef __AMDGCN__
      meet_in_wavefront();
#endif
    }
    BB_STEP static std::uint64_t ballot(bool holds) { return __ballot(holds); }
    template <class T>
    BB_STEP static T exchange(T value, int mask) {
      return __shfl_xor(value, mask, kSize);
    }
  };

  // A wavefront for each of a compute unit's four SIMDs. On a detector it is 8 x 8 threads.
  static constexpr unsigned kBlockThreads = 256;
  static constexpr unsigned kTileFast = 8;

  static constexpr int kSingleTermRows = 2;
  static constexpr int indices_per_thread(bool /*is_mixed*/) { return 4; }

  // Here these count the wavefronts on a SIMD. They are the most at which gfx90a's kernels
  // spill no vector register.
  static constexpr int simulation_residents(bool is_plain, bool is_compact) {
    return !is_plain ? 2 : is_compact ? 4 : 3;
  }
  static constexpr int direct_sum_residents(bool /*is_mixed*/) { return 3; }
  // A compute unit has 64 KiB for the scratch of all its wavefronts.
  static constexpr int team_residents(int scratch_words) {
    return std::clamp(65536 / (4 * 8 * scratch_words), 1, 2);
  }
};

using Card = Amd;
#endif

}  // namespace braggbench::ports::hip
