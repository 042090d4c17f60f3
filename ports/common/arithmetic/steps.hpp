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

#ifdef __AMDGCN__
// A wavefront's lanes are always in step. This keeps the compiler from moving their reads and
// writes.
BB_STEP void meet_in_wavefront() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif

// Calls body(bit) for each bit that is set, from the lowest.
template <class Intrinsics, class Body>
BB_STEP void for_each_bit(std::uint64_t bits, const Body& body) {
  for (; bits != 0; bits &= bits - 1) body(Intrinsics::lowest_bit(bits));
}

// The columns in which any of the words [first, end) has a bit, as a rectangle whose bits are
// numbered by rows. The members of a team that share those numbers then have few idle turns.
template <class Intrinsics>
class BitRectangle {
 public:
  BB_STEP BitRectangle(const std::uint64_t* words, int first, int end)
      : words_(words), first_(first) {
    std::uint64_t columns = 0;
    for (int word = first; word < end; ++word) columns |= words[word];
    if (columns == 0) return;
    left_ = Intrinsics::lowest_bit(columns);
    width_ = Intrinsics::highest_bit(columns) + 1 - left_;
    count_ = width_ * (end - first);
    inverse_width_ = quotient(1, static_cast<float>(width_));
  }

  [[nodiscard]] BB_STEP int count() const { return count_; }

  // Calls visit(word, bit) if that bit is set.
  template <class Visit>
  BB_STEP void if_set(int number, const Visit& visit) const {
    const auto row = static_cast<int>((static_cast<float>(number) + 0.5F) * inverse_width_);
    const int bit = left_ + number - row * width_;
    if ((words_[first_ + row] >> bit & 1U) != 0) visit(first_ + row, bit);
  }

 private:
  const std::uint64_t* words_;
  int first_;
  int left_ = 0;
  int width_ = 0;
  int count_ = 0;
  float inverse_width_ = 0;
};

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

// A GPU starts only about one block of threads in a nanosecond. So where a step is very short, a
// thread takes several numbers.
template <class Step>
struct Eightfold {
  Step step;
  std::uint64_t count;

  [[nodiscard]] BB_INLINE std::uint64_t stride() const { return (count + 7) / 8; }
  BB_STEP void operator()(std::uint64_t first) const {
    for (std::uint64_t number = first; number < count; number += stride()) step(number);
  }
};

template <class Device, class Step>
void each_short(const Device& device, std::uint64_t count, const Step& step) {
  if constexpr (Device::kQueuesWork) {
    const Eightfold<Step> eightfold{step, count};
    if (count > 1U << 16U) return device.each(eightfold.stride(), eightfold);
  }
  device.each(count, step);
}

// The words that the members of a team share, unless its step has a kScratchWords of its own.
inline constexpr int kScratchWords = 128;

template <class Step, class = void>
inline constexpr int kScratchWordsOf = kScratchWords;
template <class Step>
inline constexpr int kScratchWordsOf<Step, std::void_t<decltype(Step::kScratchWords)>> =
    Step::kScratchWords;

// A step with few teams may set kHasFewTeams, which lets a GPU give each thread more registers.
template <class Step, class = void>
inline constexpr bool kHasFewTeams = false;
template <class Step>
inline constexpr bool kHasFewTeams<Step, std::void_t<decltype(Step::kHasFewTeams)>> =
    Step::kHasFewTeams;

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
