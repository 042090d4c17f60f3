// NVIDIA's cards, under CUDA or HIP. This also defines a Card, the first template argument of every
// kernel in this folder: how its threads work together, and the shapes that suit it.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports::gpu {

struct Nvidia {
  // The threads that run in step: a warp or a wavefront. All of them make each call together.
  struct Wave {
    static constexpr int kSize = 32;

    BB_STEP static int lane() { return static_cast<int>(threadIdx.x % kSize); }
    // Each lane then sees what the others have written.
    BB_STEP static void meet() { __syncwarp(); }
    // Bit n is lane n's.
    BB_STEP static std::uint64_t ballot(bool holds) { return __ballot_sync(~0U, holds); }
    // The value of lane() ^ mask.
    template <class T>
    BB_STEP static T exchange(T value, int mask) {
      return __shfl_xor_sync(~0U, value, mask);
    }
  };

  static constexpr unsigned kBlockThreads = 128;
  // On a detector a warp is 8 x 4 threads: compact, so that few warps touch a spot, and 64 bytes
  // wide.
  static constexpr unsigned kTileFast = 8;

  // The pixels of a thread where a ray has one term, and its indices in a direct sum.
  static constexpr int kSingleTermRows = 4;
  static constexpr int indices_per_thread(bool is_mixed) { return is_mixed ? 6 : 4; }

  // The blocks that must fit on a multiprocessor, which limits a thread's registers.
  static constexpr int simulation_residents(bool is_plain, bool is_compact) {
    return is_plain && is_compact ? 4 : 3;
  }
  static constexpr int direct_sum_residents(bool is_mixed) { return is_mixed ? 4 : 3; }
  static constexpr int team_residents(int /*scratch_words*/) { return 5; }
};

}  // namespace braggbench::ports::gpu
