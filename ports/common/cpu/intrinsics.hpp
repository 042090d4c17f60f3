// A Device's Intrinsics on a CPU. The atomic operations need not order any other access to memory.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

struct BitCounts {
  BB_STEP static int count_bits(std::uint64_t bits) { return __builtin_popcountll(bits); }
  // This and the next need a bit that is set. Places count from 0.
  BB_STEP static int lowest_bit(std::uint64_t bits) { return __builtin_ctzll(bits); }
  BB_STEP static int highest_bit(std::uint64_t bits) { return 63 - __builtin_clzll(bits); }
};

struct Cpu : BitCounts {
  BB_STEP static void atomic_max(std::uint64_t& word, std::uint64_t value) {
    std::uint64_t old = __atomic_load_n(&word, __ATOMIC_RELAXED);
    while (old < value && !__atomic_compare_exchange_n(&word, &old, value, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED)) {
    }
  }
  // This and the next two return the word's old value.
  BB_STEP static std::uint64_t atomic_add(std::uint64_t& word, std::uint64_t value) {
    return __atomic_fetch_add(&word, value, __ATOMIC_RELAXED);
  }
  BB_STEP static std::uint64_t atomic_or(std::uint64_t& word, std::uint64_t bits) {
    return __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
  }
  BB_STEP static std::uint32_t atomic_exchange(std::uint32_t& word, std::uint32_t value) {
    return __atomic_exchange_n(&word, value, __ATOMIC_RELAXED);
  }
  // Stores the value if the word is as expected, and says whether it was.
  BB_STEP static bool atomic_replace(std::uint32_t& word, std::uint32_t expected,
                                     std::uint32_t value) {
    return __atomic_compare_exchange_n(&word, &expected, value, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
  }
  BB_STEP static std::uint32_t atomic_load(const std::uint32_t& word) {
    return __atomic_load_n(&word, __ATOMIC_RELAXED);
  }
  template <class Word>
  BB_STEP static void atomic_store(Word& word, std::uint32_t value) {
    __atomic_store_n(&word, value, __ATOMIC_RELAXED);
  }
};

}  // namespace braggbench::ports
