// The Device of ports/common/arithmetic/steps.hpp: each step is a launch.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>

#include "ports/common/algorithms/spot_finding/threshold_tile.hpp"
#include "ports/common/gpu/frame_stream.hpp"
#include "ports/common/gpu/intrinsics.cuh"
#include "ports/common/gpu/linear_grid.cuh"
#include "ports/common/gpu/wave_team.hpp"

namespace braggbench::ports::gpu {

template <class Card, class Step>
__global__ void by_threads(std::uint64_t count, BB_IN_PLACE Step step) {
  if (thread_number<Card>() < count) step(thread_number<Card>());
}

template <class Card, class Step>
inline constexpr int kResidentsOf = std::min(Card::team_residents(kScratchWordsOf<Step>),
                                             kHasFewTeams<Step> ? 2 : INT_MAX);

template <class Card, class Step>
__global__ void __launch_bounds__(Card::kBlockThreads, (kResidentsOf<Card, Step>))
    by_waves(std::uint64_t count, BB_IN_PLACE Step step) {
  using Wave = typename Card::Wave;
  __shared__ std::uint64_t scratch[Card::kBlockThreads / Wave::kSize][kScratchWordsOf<Step>];
  WaveTeam<Wave, Gpu> team(scratch[threadIdx.x / Wave::kSize]);
  const std::uint64_t number = thread_number<Card>() / Wave::kSize;
  if (number < count) step(team, number);
}

// In a baseline a team is one thread, and tuned it is a wave.
template <class Card, bool kTuned>
class StepDevice {
 public:
  using Intrinsics = Gpu;
  using FrameStream = PinnedFrameStream;
  static constexpr int kBandRows = ThresholdTiles::kRows;
  static constexpr bool kQueuesWork = true;
  static constexpr bool kDecodesChunks = kTuned;

  explicit StepDevice(bb_context& context) : context_(static_cast<Context&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    if (count > 0) context_.launch<by_threads<Card, Step>>(linear_grid<Card>(count), count, step);
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    if constexpr (kTuned) {
      if (count > 0)
        context_.launch<by_waves<Card, Step>>(wave_grid<Card>(context_, count), count, step);
    } else {
      each(count, Alone<Gpu, Step>{step});
    }
  }

  void mark_strong(const Threshold& threshold) const {
    if constexpr (kTuned) {
      mark_strong_in_tiles(*this, threshold);
    } else {
      const ThresholdPixel<Gpu> step{threshold};
      each(step.count(), step);
    }
  }

 private:
  Context& context_;
};

}  // namespace braggbench::ports::gpu
