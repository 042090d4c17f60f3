// A wave of 32 or 64 threads as a team. nvidia.cuh says what a Wave is, and SoloTeam in
// ports/common/arithmetic/steps.hpp what each call of a team means.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports::gpu {

// Every lane gets the sum.
template <class Wave, class T>
BB_STEP T sum_over_lanes(T value) {
  for (int mask = Wave::kSize / 2; mask > 0; mask /= 2) value += Wave::exchange(value, mask);
  return value;
}

template <class Wave, class Intrinsics>
class WaveTeam : public Intrinsics {
 public:
  BB_STEP explicit WaveTeam(std::uint64_t* shared_words) : scratch_(shared_words) {}

  [[nodiscard]] BB_STEP std::uint64_t* scratch() const { return scratch_; }

  template <class Body>
  BB_STEP static void once(const Body& body) {
    each(1, [&](int) { body(); });
  }

  template <class Body>
  BB_STEP static void each(int count, const Body& body) {
    Wave::meet();
    for (int number = lane(); number < count; number += kSize) body(number);
    Wave::meet();
  }

  template <class Predicate>
  BB_STEP static std::uint64_t vote(int count, const Predicate& holds) {
    bool own[kTurns];
    for (int turn = 0; turn < kTurns; ++turn) {
      const int bit = lane() + turn * kSize;
      own[turn] = bit < count && holds(bit);
    }
    std::uint64_t bits = 0;
    for (int turn = kTurns - 1; turn >= 0; --turn) bits |= Wave::ballot(own[turn]) << turn * kSize;
    return bits;
  }

  template <class Sums, class Add>
  BB_STEP static Sums sum(int count, const Add& add) {
    Sums sums{};
    for (int number = lane(); number < count; number += kSize) add(sums, number);
    return total_of<double>(sums);
  }

  template <class Sums, class Add>
  BB_STEP static Sums sum_over_bits(const std::uint64_t* words, int first, int end,
                                    const Add& add) {
    Sums sums{};
    const BitRectangle<Intrinsics> bits(words, first, end);
    for (int number = lane(); number < bits.count(); number += kSize)
      bits.if_set(number, [&](int word, int bit) { add(sums, word, bit); });
    return total_of<unsigned long long>(sums);
  }

 private:
  static constexpr int kSize = Wave::kSize;
  static constexpr int kTurns = 64 / kSize;  // to cover a word

  BB_STEP static int lane() { return Wave::lane(); }

  template <class Part, class Sums>
  BB_STEP static Sums total_of(const Sums& own) {
    struct Parts {
      Part values[sizeof(Sums) / sizeof(Part)];
    };
    auto parts = bit_cast<Parts>(own);
    for (Part& part : parts.values) part = sum_over_lanes<Wave>(part);
    return bit_cast<Sums>(parts);
  }

  std::uint64_t* scratch_;
};

}  // namespace braggbench::ports::gpu
