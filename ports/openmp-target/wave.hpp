// A thread's place in a bare launch, and the Wave of gpu/nvidia.cuh. OpenMP has nothing between a
// thread and a team, so both come from the compiler's built-ins. On a CPU a wave is one thread.
#pragma once

#include <cstdint>

#include "model/port.h"
#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports::openmp_target {

#if defined(__NVPTX__)

inline constexpr std::uint32_t kMemoryKind = BB_CUDA_MEMORY;

BB_STEP unsigned own_block() { return __nvvm_read_ptx_sreg_ctaid_x(); }
BB_STEP unsigned own_thread() { return __nvvm_read_ptx_sreg_tid_x(); }

struct NativeWave {
  static constexpr int kSize = 32;

  BB_STEP static int lane() { return static_cast<int>(own_thread() % kSize); }
  BB_STEP static void meet() { __nvvm_bar_warp_sync(~0U); }
  BB_STEP static std::uint64_t ballot(bool holds) { return __nvvm_vote_ballot_sync(~0U, holds); }
  BB_STEP static int exchange_word(int word, int mask) {
    return __nvvm_shfl_sync_bfly_i32(~0U, word, mask, kSize - 1);
  }
};

#elif defined(__AMDGCN__)

#ifndef __GFX9__
#error "Of AMD's cards, the port is for those with wavefronts of 64 threads (gfx9)"
#endif

inline constexpr std::uint32_t kMemoryKind = BB_ROCM_MEMORY;

BB_STEP unsigned own_block() { return __builtin_amdgcn_workgroup_id_x(); }
BB_STEP unsigned own_thread() { return __builtin_amdgcn_workitem_id_x(); }

struct NativeWave {
  static constexpr int kSize = 64;

  BB_STEP static int lane() { return static_cast<int>(own_thread() % kSize); }
  BB_STEP static void meet() { meet_in_wavefront(); }
  BB_STEP static std::uint64_t ballot(bool holds) { return __builtin_amdgcn_ballot_w64(holds); }
  BB_STEP static int exchange_word(int word, int mask) {
    return __builtin_amdgcn_ds_bpermute(4 * (lane() ^ mask), word);
  }
};

#else

inline constexpr std::uint32_t kMemoryKind = BB_HOST_MEMORY;

// A CPU has no bare launches.
unsigned own_block();
unsigned own_thread();

struct NativeWave {
  static constexpr int kSize = 1;

  static int lane() { return 0; }
  static void meet() {}
  static std::uint64_t ballot(bool holds) { return holds ? 1 : 0; }
  static int exchange_word(int word, int /*mask*/) { return word; }
};

#endif

struct Wave : NativeWave {
  template <class T>
  BB_STEP static T exchange(T value, int mask) {
    struct Words {
      int low, high;
    };
    const auto own = bit_cast<Words>(value);
    return bit_cast<T>(Words{exchange_word(own.low, mask), exchange_word(own.high, mask)});
  }
};

}  // namespace braggbench::ports::openmp_target
