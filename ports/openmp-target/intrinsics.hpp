// A Device's Intrinsics in OpenMP's words. cpu/intrinsics.hpp says what each must do.
#pragma once

#include <cstdint>

#include "ports/common/cpu/intrinsics.hpp"

namespace braggbench::ports::openmp_target {

struct Intrinsics : BitCounts {
  BB_STEP static void atomic_max(std::uint64_t& word, std::uint64_t value) {
#pragma omp atomic compare
    word = word < value ? value : word;
  }
  BB_STEP static std::uint64_t atomic_add(std::uint64_t& word, std::uint64_t value) {
    std::uint64_t old = 0;
#pragma omp atomic capture
    {
      old = word;
      word += value;
    }
    return old;
  }
  BB_STEP static std::uint64_t atomic_or(std::uint64_t& word, std::uint64_t bits) {
    std::uint64_t old = 0;
#pragma omp atomic capture
    {
      old = word;
      word |= bits;
    }
    return old;
  }
  BB_STEP static std::uint32_t atomic_exchange(std::uint32_t& word, std::uint32_t value) {
    std::uint32_t old = 0;
#pragma omp atomic capture
    {
      old = word;
      word = value;
    }
    return old;
  }
  BB_STEP static bool atomic_replace(std::uint32_t& word, std::uint32_t expected,
                                     std::uint32_t value) {
    std::uint32_t old = 0;
#pragma omp atomic compare capture
    {
      old = word;
      word = word == expected ? value : word;
    }
    return old == expected;
  }
  BB_STEP static std::uint32_t atomic_load(const std::uint32_t& word) {
    std::uint32_t value = 0;
#pragma omp atomic read
    value = word;
    return value;
  }
  template <class Word>
  BB_STEP static void atomic_store(Word& word, std::uint32_t value) {
#pragma omp atomic write
    word = value;
  }
};

}  // namespace braggbench::ports::openmp_target
