// The Device of ports/common/arithmetic/steps.hpp: each step is a launch.
#pragma once

#include <cstdint>
#include <memory>

#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/common/gpu/frame_stream.hpp"
#include "ports/common/gpu/intrinsics.cuh"
#include "ports/common/gpu/linear_grid.cuh"
#include "ports/common/gpu/prefix_sum.hpp"
#include "ports/common/gpu/wave_team.hpp"

namespace braggbench::ports::gpu {

template <class Card, class Step>
__global__ void by_threads(std::uint64_t count, BB_IN_PLACE Step step) {
  if (thread_number<Card>() < count) step(thread_number<Card>());
}

template <class Card, class Step>
__global__ void by_solo_teams(std::uint64_t count, BB_IN_PLACE Step step) {
  SoloTeam<Gpu> team{};
  if (thread_number<Card>() < count) step(team, thread_number<Card>());
}

template <class Card, class Step>
__global__ void __launch_bounds__(Card::kBlockThreads, Card::kTeamResidents)
    by_waves(std::uint64_t count, BB_IN_PLACE Step step) {
  using Wave = typename Card::Wave;
  __shared__ std::uint64_t scratch[Card::kBlockThreads / Wave::kSize][kScratchWords];
  WaveTeam<Wave, Gpu> team(scratch[threadIdx.x / Wave::kSize]);
  const std::uint64_t number = thread_number<Card>() / Wave::kSize;
  if (number < count) step(team, number);
}

// The baseline has one thread a pixel and one a reflection. Tuned, a thread slides its window down
// a column, and a wave shares a reflection.
template <class Card, bool kTuned>
class FrameDevice {
 public:
  using Intrinsics = Gpu;
  using FrameStream = PinnedFrameStream;
  static constexpr int kBandRows = 24;

  explicit FrameDevice(bb_context& context) : context_(static_cast<Context&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    if (count > 0) context_.launch<by_threads<Card, Step>>(linear_grid<Card>(count), count, step);
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    if constexpr (kTuned) {
      each_wave(count, step);
    } else {
      context_.launch<by_solo_teams<Card, Step>>(linear_grid<Card>(count), count, step);
    }
  }

  void exclusive_sum(std::uint64_t* values, std::uint64_t count) const {
    const PrefixSum sum{values, count, reinterpret_cast<std::uint64_t*>(chunk_totals_->data())};
    sum.run([&](std::uint64_t waves, const auto& step) { each_wave(waves, step); });
  }

  void mark_strong(const Threshold& threshold) const {
    const auto run = [&](const auto& step) { each(step.count(), step); };
    if constexpr (!kTuned) {
      run(ThresholdPixel<Gpu>{threshold});
    } else if (threshold.criteria.half_width == 3) {
      run(ThresholdColumn<Gpu, 3>{threshold});
    } else {
      run(ThresholdColumn<Gpu, 0>{threshold});
    }
  }

 private:
  template <class Step>
  void each_wave(std::uint64_t count, const Step& step) const {
    if (count > 0)
      context_.launch<by_waves<Card, Step>>(wave_grid<Card>(context_, count), count, step);
  }

  Context& context_;
  std::unique_ptr<bb_buffer> chunk_totals_ =
      context_.allocate(PrefixSum::kMostChunks * sizeof(std::uint64_t));
};

}  // namespace braggbench::ports::gpu
