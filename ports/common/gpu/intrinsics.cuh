// A Device's Intrinsics under CUDA and HIP. cpu/intrinsics.hpp says what each must do.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

struct Gpu {
  BB_STEP static std::uint64_t atomic_add(std::uint64_t& word, std::uint64_t value) {
    return atomicAdd(&as_builtin(word), as_builtin(value));
  }
  BB_STEP static void atomic_max(std::uint64_t& word, std::uint64_t value) {
    atomicMax(&as_builtin(word), as_builtin(value));
  }
  BB_STEP static std::uint64_t atomic_or(std::uint64_t& word, std::uint64_t bits) {
    return atomicOr(&as_builtin(word), as_builtin(bits));
  }
  BB_STEP static std::uint32_t atomic_exchange(std::uint32_t& word, std::uint32_t value) {
    return atomicExch(&word, value);
  }
  BB_STEP static bool atomic_replace(std::uint32_t& word, std::uint32_t expected,
                                     std::uint32_t value) {
    return atomicCAS(&word, expected, value) == expected;
  }
  BB_STEP static std::uint32_t atomic_load(const volatile std::uint32_t& word) { return word; }
  template <class Word>
  BB_STEP static void atomic_store(volatile Word& word, std::uint32_t value) {
    word = value;
  }

  BB_STEP static int count_bits(std::uint64_t bits) { return __popcll(bits); }
  BB_STEP static int lowest_bit(std::uint64_t bits) {
    return __ffsll(static_cast<long long>(bits)) - 1;
  }
  BB_STEP static int highest_bit(std::uint64_t bits) {
    return 63 - __clzll(static_cast<long long>(bits));
  }

 private:
  BB_STEP static unsigned long long& as_builtin(std::uint64_t& word) {
    return reinterpret_cast<unsigned long long&>(word);
  }
};

}  // namespace braggbench::ports
