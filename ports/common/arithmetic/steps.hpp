// The terms in which the kernels that analyse frames are written.
//
// A step is a function object that a port's Device calls for each number of a range, in any order:
//   device.each(count, step)        step(number)
//   device.each_team(count, step)   step(team, number), by all members of a team together
//   device.exclusive_sum(values, count)
// Each call sees all that the earlier ones wrote.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/portable.hpp"

#if defined(__CUDACC__) || defined(__HIPCC__)
#define BB_STEP __device__ __forceinline__
#else
#define BB_STEP BB_INLINE
#endif

namespace braggbench::ports {

// The atomic operations order nothing but themselves, and return the old value.
#if defined(__CUDACC__) || defined(__HIPCC__)
BB_STEP unsigned long long& as_builtin(std::uint64_t& word) {
  return reinterpret_cast<unsigned long long&>(word);
}
BB_STEP std::uint64_t atomic_add(std::uint64_t& word, std::uint64_t value) {
  return atomicAdd(&as_builtin(word), as_builtin(value));
}
BB_STEP std::uint64_t atomic_or(std::uint64_t& word, std::uint64_t bits) {
  return atomicOr(&as_builtin(word), as_builtin(bits));
}
BB_STEP void atomic_max(std::uint64_t& word, std::uint64_t value) {
  atomicMax(&as_builtin(word), as_builtin(value));
}
BB_STEP std::uint32_t atomic_exchange(std::uint32_t& word, std::uint32_t value) {
  return atomicExch(&word, value);
}
BB_STEP bool atomic_replace(std::uint32_t& word, std::uint32_t expected, std::uint32_t value) {
  return atomicCAS(&word, expected, value) == expected;
}
BB_STEP std::uint32_t atomic_load(const volatile std::uint32_t& word) { return word; }
BB_STEP void atomic_store(volatile std::uint32_t& word, std::uint32_t value) { word = value; }
BB_STEP int count_bits(std::uint64_t bits) { return __popcll(bits); }
BB_STEP int lowest_bit(std::uint64_t bits) { return __ffsll(static_cast<long long>(bits)) - 1; }
BB_STEP int highest_bit(std::uint64_t bits) { return 63 - __clzll(static_cast<long long>(bits)); }
#else
BB_STEP std::uint64_t atomic_add(std::uint64_t& word, std::uint64_t value) {
  return __atomic_fetch_add(&word, value, __ATOMIC_RELAXED);
}
BB_STEP std::uint64_t atomic_or(std::uint64_t& word, std::uint64_t bits) {
  return __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
}
BB_STEP void atomic_max(std::uint64_t& word, std::uint64_t value) {
  std::uint64_t old = __atomic_load_n(&word, __ATOMIC_RELAXED);
  while (old < value && !__atomic_compare_exchange_n(&word, &old, value, true, __ATOMIC_RELAXED,
                                                     __ATOMIC_RELAXED)) {
  }
}
BB_STEP std::uint32_t atomic_exchange(std::uint32_t& word, std::uint32_t value) {
  return __atomic_exchange_n(&word, value, __ATOMIC_RELAXED);
}
BB_STEP bool atomic_replace(std::uint32_t& word, std::uint32_t expected, std::uint32_t value) {
  return __atomic_compare_exchange_n(&word, &expected, value, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}
BB_STEP std::uint32_t atomic_load(const std::uint32_t& word) {
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
}
BB_STEP void atomic_store(std::uint32_t& word, std::uint32_t value) {
  __atomic_store_n(&word, value, __ATOMIC_RELAXED);
}
BB_STEP int count_bits(std::uint64_t bits) { return __builtin_popcountll(bits); }
BB_STEP int lowest_bit(std::uint64_t bits) { return __builtin_ctzll(bits); }
BB_STEP int highest_bit(std::uint64_t bits) { return 63 - __builtin_clzll(bits); }
#endif

// Calls body(bit) for each bit that is set, from the lowest.
template <class Body>
BB_STEP void for_each_bit(std::uint64_t bits, const Body& body) {
  for (; bits != 0; bits &= bits - 1) body(lowest_bit(bits));
}

template <class T>
struct Fill {
  T* values;
  T value;

  BB_STEP void operator()(std::uint64_t number) const { values[number] = value; }
};

template <class T>
struct Copy {
  const T* from;
  T* to;

  BB_STEP void operator()(std::uint64_t number) const { to[number] = from[number]; }
};

inline constexpr int kScratchWords = 128;

// A team of one, which also defines what a larger team must offer. All members run the same code
// with the same values, and share the work only within these calls.
class SoloTeam {
 public:
  // kScratchWords that all members see.
  BB_STEP std::uint64_t* scratch() { return scratch_; }

  template <class Body>
  BB_STEP static void once(const Body& body) {
    body();
  }

  template <class Body>
  BB_STEP static void each(int count, const Body& body) {
    for (int number = 0; number < count; ++number) body(number);
  }

  // Bit n is holds(n), for n under a count of at most 64.
  template <class Predicate>
  BB_STEP static std::uint64_t vote(int count, const Predicate& holds) {
    std::uint64_t bits = 0;
    for (int bit = 0; bit < count; ++bit) bits |= std::uint64_t{holds(bit)} << bit;
    return bits;
  }

  // Calls add(sums, number) for each number under `count`. Sums is a struct of doubles.
  template <class Sums, class Add>
  BB_STEP static Sums sum(int count, const Add& add) {
    Sums sums{};
    for (int number = 0; number < count; ++number) add(sums, number);
    return sums;
  }

  // Calls add(sums, word, bit) for each bit that is set in words [first, end). Sums is a struct of
  // 64-bit integers.
  template <class Sums, class Add>
  BB_STEP static Sums sum_over_bits(const std::uint64_t* words, int first, int end,
                                    const Add& add) {
    Sums sums{};
    for (int word = first; word < end; ++word)
      for_each_bit(words[word], [&](int bit) { add(sums, word, bit); });
    return sums;
  }

 private:
  std::uint64_t scratch_[kScratchWords];
};

}  // namespace braggbench::ports
