// The Device of arithmetic/steps.hpp and functors/images.hpp: each step is a parallel_for.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ports/common/algorithms/spot_finding/threshold_tile.hpp"
#include "ports/common/functors/images.hpp"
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

// A team takes a tile of a panel, and calls visit(first pixel) for each of its groups.
template <class Tiles, class Visit>
struct VisitGroups {
  Visit visit;
  Tiles tiles;

  BB_FLATTEN KOKKOS_FUNCTION void operator()(const Member& team) const {
    // A loop over the one group of a GPU's thread would cost it registers.
    constexpr std::uint32_t kEach = Tiles::kGroups / kTeamSize;
    const auto first = static_cast<std::uint32_t>(team.team_rank()) * kEach;
    for (std::uint32_t turn = 0; turn < kEach; ++turn)
      visit(tiles.first_pixel(team.league_rank(), first + turn));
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
  // A CPU's group is square, since neighbours in both directions lie in the same spots.
  template <int kRows>
  using Group = GroupShape<Lanes<kOnGpu ? kRows : 16>, kOnGpu ? 1 : 4>;
  static constexpr bool kIsForGpu = kOnGpu;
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
      constexpr unsigned kLeastBlocks = kHasFewTeams<Step> ? 2 : 5;
      auto teams = teams_for<kLeastBlocks>(context_, count, kVectorLength);
      reserve_for_each_thread(teams, Scratch<std::uint64_t>::shmem_size(kScratchWordsOf<Step>));
      teams.set_chunk_size(32);
      launch_teams(context_, teams, ByVectorLanes<Step>{step, count});
    } else {
      launch_range(context_, count, 32, Alone<Intrinsics, Step>{step});
    }
  }

  template <class Named, class Shape, unsigned kLeastBlocks, class Visit>
  void each_group(PanelExtent extent, std::uint32_t panel_count, const Visit& visit) const {
    using Tiles =
        std::conditional_t<kOnGpu, GpuTiles<Shape>, PanelTiles<Shape, 64 / Shape::kFast, 1>>;
    const Tiles tiles(extent);
    launch<Named>(context_,
                  teams_for<kLeastBlocks>(context_, tiles.count() * panel_count * kTeamSize),
                  VisitGroups<Tiles, Visit>{visit, tiles});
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
