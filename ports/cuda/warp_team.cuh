// A warp as a team; SoloTeam in ports/common/steps.hpp says what each call means.
#pragma once

#include <cstdint>

#include "ports/common/steps.hpp"

namespace braggbench::ports::cuda {

class WarpTeam {
 public:
  static constexpr int kSize = 32;

  BB_STEP explicit WarpTeam(std::uint64_t* shared_words) : scratch_(shared_words) {}

  [[nodiscard]] BB_STEP std::uint64_t* scratch() const { return scratch_; }
  // Shared memory has atomics for 32 bits only.
  BB_STEP static void set_bits(std::uint64_t& scratch_word, std::uint64_t bits) {
    auto* halves = reinterpret_cast<unsigned*>(&scratch_word);
    if (static_cast<unsigned>(bits) != 0) atomicOr(halves, static_cast<unsigned>(bits));
    if (bits >> 32U != 0) atomicOr(halves + 1, static_cast<unsigned>(bits >> 32U));
  }

  template <class Body>
  BB_STEP static void once(const Body& body) {
    each(1, [&](int) { body(); });
  }

  template <class Body>
  BB_STEP static void each(int count, const Body& body) {
    __syncwarp();
    for (int number = lane(); number < count; number += kSize) body(number);
    __syncwarp();
  }

  template <class Predicate>
  BB_STEP static std::uint64_t vote(int count, const Predicate& holds) {
    const bool low = lane() < count && holds(lane());
    const bool high = lane() + kSize < count && holds(lane() + kSize);
    return std::uint64_t{__ballot_sync(~0U, high)} << 32U | __ballot_sync(~0U, low);
  }

  template <class Sums, class Add>
  BB_STEP static Sums sum_over_bits(const std::uint64_t* words, int first, int end,
                                    const Add& add) {
    Sums sums{};
    for (int word = first; word < end; ++word) {
      // The middle of the word comes first, which is usually all there is of a mask's row.
      for (int turn = 0; turn < 2; ++turn) {
        const int bit = (lane() + kSize / 2 + turn * kSize) % 64;
        if ((words[word] >> bit & 1U) != 0) add(sums, word, bit);
      }
    }
    struct Parts {
      unsigned long long values[sizeof(Sums) / sizeof(std::uint64_t)];
    };
    auto parts = bit_cast<Parts>(sums);
    for (unsigned long long& part : parts.values) {
      for (int distance = kSize / 2; distance > 0; distance /= 2)
        part += __shfl_xor_sync(~0U, part, distance);
    }
    return bit_cast<Sums>(parts);
  }

 private:
  BB_STEP static int lane() { return static_cast<int>(threadIdx.x % kSize); }

  std::uint64_t* scratch_;
};

}  // namespace braggbench::ports::cuda
