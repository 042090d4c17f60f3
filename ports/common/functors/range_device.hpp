// The Device of steps.hpp and images.hpp, for a model that launches over a range of numbers.
//
// Context is a gpu::QueuedContext, and has kIsForGpu, Intrinsics and these:
//   each(count, step)        calls step(number), in the model's plainest way
//   each_tuned(count, step)  does the same, in its fastest way
//   each_wave(count, step)   calls step(team, number), where a team is a wave
#pragma once

#include <cstdint>

#include "ports/common/algorithms/spot_finding/threshold_tile.hpp"
#include "ports/common/functors/images.hpp"
#include "ports/common/gpu/frame_stream.hpp"

namespace braggbench::ports {

inline constexpr unsigned kRangeBlockThreads = 128;

template <class Tiles, class Visit>
struct VisitGroup {
  Visit visit;
  Tiles tiles;

  BB_STEP void operator()(std::uint64_t number) const {
    visit(tiles.first_pixel(static_cast<std::uint32_t>(number / Tiles::kGroups),
                            number % Tiles::kGroups));
  }
};

// In a baseline a team is one thread, and tuned it is a wave.
template <class Context, bool kTuned>
class RangeDevice {
 public:
  using Intrinsics = typename Context::Intrinsics;
  using FrameStream = gpu::PinnedFrameStream;
  template <int kRows>
  using Group = GroupShape<UnrolledLanes<kRows>, 1>;
  static constexpr int kBandRows = ThresholdTiles::kRows;
  static constexpr bool kIsForGpu = Context::kIsForGpu;
  static constexpr bool kQueuesWork = true;
  static constexpr bool kDecodesChunks = kTuned;

  explicit RangeDevice(bb_context& context) : context_(static_cast<Context&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    if (count == 0) return;
    if constexpr (kTuned) {
      context_.each_tuned(count, step);
    } else {
      context_.each(count, step);
    }
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    if constexpr (kTuned) {
      if (count > 0) context_.each_wave(count, step);
    } else {
      each(count, Alone<Intrinsics, Step>{step});
    }
  }

  // Neither OpenMP nor SYCL has a way to trade registers for resident blocks.
  template <class Named, class Shape, unsigned /*kLeastBlocks*/, class Visit>
  void each_group(PanelExtent extent, std::uint32_t panel_count, const Visit& visit) const {
    using Tiles = GpuTiles<Shape>;
    const Tiles tiles(extent);
    each(tiles.count() * panel_count * Tiles::kGroups, VisitGroup<Tiles, Visit>{visit, tiles});
  }

  void mark_strong(const Threshold& threshold) const {
    if constexpr (kTuned) {
      mark_strong_in_tiles(*this, threshold);
    } else {
      const ThresholdPixel<Intrinsics> step{threshold};
      each(step.count(), step);
    }
  }

 private:
  Context& context_;
};

}  // namespace braggbench::ports
