// The vector lanes of one thread as a team; SoloTeam in ports/common/arithmetic/steps.hpp says what
// each call means.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/steps.hpp"
#include "ports/kokkos/launch.hpp"

#if defined(KOKKOS_ENABLE_SYCL)
#include "ports/sycl/intrinsics.hpp"
#elif defined(BB_KOKKOS_GPU)
#include "ports/common/gpu/intrinsics.cuh"
#else
#include "ports/common/cpu/intrinsics.hpp"
#endif

namespace braggbench::ports::kokkos {

#if defined(KOKKOS_ENABLE_SYCL)
using Intrinsics = SyclIntrinsics;
#elif defined(BB_KOKKOS_GPU)
using Intrinsics = Gpu;
#else
using Intrinsics = Cpu;
#endif

// A struct of Parts, as a value that Kokkos can sum.
template <class Sums, class Part>
struct Summable {
  Sums sums{};

  KOKKOS_FORCEINLINE_FUNCTION Summable& operator+=(const Summable& other) {
    using Words = PerLane<UnrolledLanes<sizeof(Sums) / sizeof(Part)>, Part>;
    auto total = bit_cast<Words>(sums);
    const auto added = bit_cast<Words>(other.sums);
    UnrolledLanes<sizeof(Sums) / sizeof(Part)>::each([&](int word) { total[word] += added[word]; });
    sums = bit_cast<Sums>(total);
    return *this;
  }
};

class VectorTeam : public Intrinsics {
 public:
  BB_STEP VectorTeam(const Member& member, std::size_t scratch_words)
      : member_(member), scratch_(member.thread_scratch(0), scratch_words) {
#ifdef __CUDA_ARCH__
    // Kokkos learns both only at run time. With them, nvcc unrolls the reductions and addresses
    // shared memory directly.
    __builtin_assume(blockDim.x == kVectorLength);
    __builtin_assume(__isShared(scratch_.data()));
#endif
  }

  [[nodiscard]] BB_STEP std::uint64_t* scratch() const { return scratch_.data(); }

  template <class Body>
  BB_STEP void once(const Body& body) const {
    meet();
    Kokkos::single(Kokkos::PerThread(member_), body);
    meet_at_end();
  }

  template <class Body>
  BB_STEP void each(int count, const Body& body) const {
    meet();
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member_, count), body);
    meet_at_end();
  }

  template <class Predicate>
  [[nodiscard]] BB_STEP std::uint64_t vote(int count, const Predicate& holds) const {
    std::uint64_t all = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, count),
        [&](int bit, std::uint64_t& bits) { bits |= std::uint64_t{holds(bit)} << bit; },
        Kokkos::BOr<std::uint64_t, Space>(all));
    return all;
  }

  template <class Sums, class Add>
  BB_STEP Sums sum(int count, const Add& add) const {
    Summable<Sums, double> total;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, count),
        [&](int number, Summable<Sums, double>& part) { add(part.sums, number); }, total);
    return total.sums;
  }

  template <class Sums, class Add>
  BB_STEP Sums sum_over_bits(const std::uint64_t* words, int first, int end, const Add& add) const {
    const BitRectangle<Intrinsics> bits(words, first, end);
    Summable<Sums, std::uint64_t> total;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, bits.count()),
        [&](int number, Summable<Sums, std::uint64_t>& part) {
          bits.if_set(number, [&](int word, int bit) { add(part.sums, word, bit); });
        },
        total);
    return total.sums;
  }

 private:
  // Each lane then sees what the others have written, and none still reads what comes next.
  BB_STEP void meet() const {
#if defined(__AMDGCN__) && defined(KOKKOS_ENABLE_HIP)
    meet_in_wavefront();
#elif defined(KOKKOS_ENABLE_SYCL)
    ::sycl::group_barrier(member_.item().get_sub_group());
#else
    Kokkos::single(Kokkos::PerThread(member_), [] {});
#endif
  }

  // Only Kokkos's CUDA back end ends every loop and `single` in that way by itself.
  BB_STEP void meet_at_end() const {
#ifndef KOKKOS_ENABLE_CUDA
    meet();
#endif
  }

  const Member& member_;
  Scratch<std::uint64_t> scratch_;
};

}  // namespace braggbench::ports::kokkos
