// The Device of ports/common/arithmetic/steps.hpp: each step is a parallel_for.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/spot_finding/threshold_tile.hpp"
#include "ports/kokkos/frame_stream.hpp"
#include "ports/kokkos/vector_team.hpp"

namespace braggbench::ports::kokkos {

template <class Step>
struct ByVectorLanes {
  Step step;
  std::uint64_t count;

  BB_FLATTEN BB_STEP void operator()(const Member& member) const {
    VectorTeam team(member, kScratchWordsOf<Step>);
    if (thread_number(member) < count) step(team, thread_number(member));
  }
};

// With running sums: a GPU's team takes a tile, and a CPU's thread takes whole rows.
void mark_strong_tuned(Context& context, const Threshold& threshold);

// In a baseline a team is one thread, and tuned it is a thread's vector lanes.
template <bool kTuned>
class StepDevice {
 public:
  using Intrinsics = kokkos::Intrinsics;
  using FrameStream = kokkos::FrameStream;
  static constexpr int kBandRows = kOnGpu ? ThresholdTiles::kRows : 96;
  static constexpr bool kQueuesWork = true;
  static constexpr bool kDecodesChunks = kTuned && kOnGpu;

  explicit StepDevice(bb_context& context) : context_(static_cast<Context&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    launch_range(context_, count, 2048, step);
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    if (count == 0) return;
    if constexpr (kTuned) {
      auto teams = teams_for < kHasFewTeams<Step> ? 2 : 5 > (context_, count, kVectorLength);
      teams.set_scratch_size(
          0, Kokkos::PerThread(Scratch<std::uint64_t>::shmem_size(kScratchWordsOf<Step>)));
      teams.set_chunk_size(32);
      launch_teams(context_, teams, ByVectorLanes<Step>{step, count});
    } else {
      launch_range(context_, count, 32, Alone<Intrinsics, Step>{step});
    }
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
