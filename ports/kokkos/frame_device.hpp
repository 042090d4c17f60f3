// The Device of ports/common/arithmetic/steps.hpp: each step is a parallel_for.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/kokkos/frame_stream.hpp"
#include "ports/kokkos/vector_team.hpp"

namespace braggbench::ports::kokkos {

template <class Step>
struct ByThreads {
  Step step;

  BB_STEP void operator()(std::uint64_t number) const {
    SoloTeam<Intrinsics> team{};
    step(team, number);
  }
};

template <class Step>
struct ByVectorLanes {
  Step step;
  std::uint64_t count;

  BB_FLATTEN BB_STEP void operator()(const Member& member) const {
    VectorTeam team(member);
    if (thread_number(member) < count) step(team, thread_number(member));
  }
};

// In place.
void sum_prefixes(const Context& context, std::uint64_t* values, std::uint64_t count);
// With running sums: a GPU's thread slides its window down a column, a CPU's takes whole rows.
void mark_strong_tuned(Context& context, const Threshold& threshold);

// The baseline has one thread a pixel and one a reflection. Tuned, a thread's vector lanes share a
// reflection.
template <bool kTuned>
class FrameDevice {
 public:
  using Intrinsics = kokkos::Intrinsics;
  using FrameStream = kokkos::FrameStream;
  static constexpr int kBandRows = kOnGpu ? 24 : 96;

  explicit FrameDevice(bb_context& context) : context_(static_cast<Context&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    launch_range(context_, count, 2048, step);
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    if constexpr (kTuned) {
      Teams<5> teams = teams_for<5>(context_, count, kVectorLength);
      teams.set_scratch_size(0, Kokkos::PerThread(VectorTeam::scratch_bytes()));
      teams.set_chunk_size(32);
      launch_teams(context_, teams, ByVectorLanes<Step>{step, count});
    } else {
      launch_range(context_, count, 32, ByThreads<Step>{step});
    }
  }

  void exclusive_sum(std::uint64_t* values, std::uint64_t count) const {
    sum_prefixes(context_, values, count);
  }

  void mark_strong(const Threshold& threshold) const {
    if constexpr (kTuned) {
      mark_strong_tuned(context_, threshold);
    } else {
      const ThresholdPixel<Intrinsics> step{threshold};
      each(step.count(), step);
    }
  }

 private:
  Context& context_;
};

}  // namespace braggbench::ports::kokkos
