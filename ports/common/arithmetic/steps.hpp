// An algorithm that is more than one loop is a sequence of steps, which run on a port's Device.
//
// A step is a function object that the Device calls for each number of a range, in any order. Each
// call sees all that the earlier ones wrote. A Device is made from its bb_context, and has:
//   each(count, step)        calls step(number)
//   each_team(count, step)   calls step(team, number), in all members of a team together
//   kQueuesWork              true if these two may return before the work is done
//   mark_strong(threshold)   runs spot_finding/threshold.hpp on bands of kBandRows rows
//   FrameStream              brings frames to the device, as frames/uploaded_frames.hpp says
//   Intrinsics               atomic and bit operations, as cpu/intrinsics.hpp defines them
#pragma once

#include <cstdint>
#include <type_traits>

#include "ports/common/arithmetic/portable.hpp"

#if defined(__CUDACC__) || defined(__HIPCC__)
#define BB_STEP __device__ __forceinline__
#else
#define BB_STEP BB_INLINE
#endif

namespace braggbench::ports {

// Calls body(bit) for each bit that is set, from the lowest.
template <class Intrinsics, class Body>
BB_STEP void for_each_bit(std::uint64_t bits, const Body& body) {
  for (; bits != 0; bits &= bits - 1) body(Intrinsics::lowest_bit(bits));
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

// The words that the members of a team share, unless its step has a kScratchWords of its own.
inline constexpr int kScratchWords = 128;

template <class Step, class = void>
inline constexpr int kScratchWordsOf = kScratchWords;
template <class Step>
inline constexpr int kScratchWordsOf<Step, std::void_t<decltype(Step::kScratchWords)>> =
    Step::kScratchWords;

// A team of one, which also defines what a larger team must offer. All members run the same code
// with the same values, and share the work only within these calls.
template <class Intrinsics, int kWords = kScratchWords>
class SoloTeam : public Intrinsics {
 public:
  // Words that all members see.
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
      for_each_bit<Intrinsics>(words[word], [&](int bit) { add(sums, word, bit); });
    return sums;
  }

 private:
  std::uint64_t scratch_[kWords];
};

// Gives a team's step to one thread.
template <class Intrinsics, class Step>
struct Alone {
  Step step;

  BB_STEP void operator()(std::uint64_t number) const {
    SoloTeam<Intrinsics, kScratchWordsOf<Step>> team{};
    step(team, number);
  }
};

}  // namespace braggbench::ports
