// A Device's Intrinsics under SYCL. cpu/intrinsics.hpp says what each must do.
#pragma once

#include <cstdint>

#include <sycl/sycl.hpp>

#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

struct SyclIntrinsics {
  template <class Word>
  using Atomic =
      ::sycl::atomic_ref<Word, ::sycl::memory_order::relaxed, ::sycl::memory_scope::device>;

  BB_STEP static std::uint64_t atomic_add(std::uint64_t& word, std::uint64_t value) {
    return Atomic<std::uint64_t>(word).fetch_add(value);
  }
  BB_STEP static void atomic_max(std::uint64_t& word, std::uint64_t value) {
    Atomic<std::uint64_t>(word).fetch_max(value);
  }
  BB_STEP static std::uint64_t atomic_or(std::uint64_t& word, std::uint64_t bits) {
    return Atomic<std::uint64_t>(word).fetch_or(bits);
  }
  BB_STEP static std::uint32_t atomic_exchange(std::uint32_t& word, std::uint32_t value) {
    return Atomic<std::uint32_t>(word).exchange(value);
  }
  BB_STEP static bool atomic_replace(std::uint32_t& word, std::uint32_t expected,
                                     std::uint32_t value) {
    return Atomic<std::uint32_t>(word).compare_exchange_strong(expected, value);
  }
  BB_STEP static std::uint32_t atomic_load(const std::uint32_t& word) {
    return Atomic<std::uint32_t>(const_cast<std::uint32_t&>(word)).load();
  }
  template <class Word>
  BB_STEP static void atomic_store(Word& word, std::uint32_t value) {
    Atomic<Word>(word).store(value);
  }

  BB_STEP static int count_bits(std::uint64_t bits) {
    return static_cast<int>(::sycl::popcount(bits));
  }
  BB_STEP static int lowest_bit(std::uint64_t bits) { return static_cast<int>(::sycl::ctz(bits)); }
  BB_STEP static int highest_bit(std::uint64_t bits) {
    return 63 - static_cast<int>(::sycl::clz(bits));
  }
};

}  // namespace braggbench::ports
