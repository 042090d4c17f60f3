// The Device of ports/common/spot_finder.hpp: each step is a launch.
#pragma once

#include <cstdint>

#include "ports/common/threshold.hpp"
#include "ports/cuda/frame_stream.hpp"
#include "ports/cuda/linear_grid.cuh"
#include "ports/cuda/prefix_sum.hpp"
#include "ports/cuda/warp_team.cuh"

namespace braggbench::ports::cuda {

template <class Step>
__global__ void by_threads(std::uint64_t count, const __grid_constant__ Step step) {
  if (thread_number() < count) step(thread_number());
}

template <class Step>
__global__ void by_solo_teams(std::uint64_t count, const __grid_constant__ Step step) {
  SoloTeam team{};
  if (thread_number() < count) step(team, thread_number());
}

template <class Step>
__global__ void __launch_bounds__(kLinearBlock, 5)
    by_warps(std::uint64_t count, const __grid_constant__ Step step) {
  __shared__ std::uint64_t scratch[kLinearBlock / WarpTeam::kSize][kScratchWords];
  WarpTeam team(scratch[threadIdx.x / WarpTeam::kSize]);
  if (thread_number() / WarpTeam::kSize < count) step(team, thread_number() / WarpTeam::kSize);
}

// The baseline has one thread a pixel and one a reflection. Tuned, a thread slides its window down
// a column, and a warp shares a reflection.
template <bool kTuned>
class FrameDevice {
 public:
  using FrameStream = PinnedFrameStream;
  static constexpr int kBandRows = 24;

  explicit FrameDevice(bb_context& context) : context_(static_cast<Context&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    if (count > 0) launch_linear(context_, count, by_threads<Step>, count, step);
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    if constexpr (kTuned) {
      launch_linear(context_, count * WarpTeam::kSize, by_warps<Step>, count, step);
    } else {
      launch_linear(context_, count, by_solo_teams<Step>, count, step);
    }
  }

  void exclusive_sum(std::uint64_t* values, std::uint64_t count) const {
    sum_prefixes(context_, values, count);
  }

  void mark_strong(const Threshold& threshold) const {
    const auto run = [&](const auto& step) { each(step.count(), step); };
    if constexpr (!kTuned) {
      run(ThresholdPixel{threshold});
    } else if (threshold.criteria.half_width == 3) {
      run(ThresholdColumn<3>{threshold});
    } else {
      run(ThresholdColumn<0>{threshold});
    }
  }

 private:
  Context& context_;
};

}  // namespace braggbench::ports::cuda
