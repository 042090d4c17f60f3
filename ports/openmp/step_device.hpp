// The Device of ports/common/arithmetic/steps.hpp: threads take chunks of each step's range.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ports/common/algorithms/frames/frame_ring.hpp"
#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/common/cpu/intrinsics.hpp"
#include "ports/openmp/context.hpp"
#include "ports/openmp/tasks.hpp"

namespace braggbench::ports::openmp {

// The threads read the frames of a batch together, and then work on it together.
class HostFrameStream {
 public:
  HostFrameStream(bb_context& context, const bb_frames& frames, std::uint32_t batch_frames)
      : threads_(static_cast<Context&>(context).threads()),
        frames_(frames),
        batch_frames_(batch_frames),
        pixels_(frames.pixel_count * batch_frames) {}

  template <class Visit>
  void for_each_batch(const Visit& visit) {
    for (std::uint32_t first = 0; first < frames_.frame_count; first += batch_frames_) {
      read_batch(first, std::min(batch_frames_, frames_.frame_count - first));
      visit(first, pixels_.data());
    }
  }

 private:
  void read_batch(std::uint32_t first, std::uint32_t count) {
    for_each_task(threads_, count, [&](std::uint32_t slot) {
      read_frame(frames_, first + slot, pixels_.data() + slot * frames_.pixel_count);
    });
  }

  int threads_;
  const bb_frames& frames_;
  std::uint32_t batch_frames_;
  std::vector<std::int32_t> pixels_;
};

// With running sums, on whole rows at a time.
void mark_strong_tuned(const Context& context, const Threshold& threshold);

template <bool kTuned>
class StepDevice {
 public:
  using Intrinsics = Cpu;
  using FrameStream = HostFrameStream;
  static constexpr int kBandRows = 96;
  static constexpr bool kQueuesWork = false;

  explicit StepDevice(bb_context& context) : context_(static_cast<Context&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    in_chunks(count, 2048, [step](std::uint64_t first, std::uint64_t end) {
      const Step own = step;  // no write through its pointers can alias a local copy
      for (std::uint64_t number = first; number < end; ++number) own(number);
    });
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    in_chunks(count, 32, [&](std::uint64_t first, std::uint64_t end) {
      const auto chunk = [&] {
        const Step own = step;
        SoloTeam<Cpu, kScratchWordsOf<Step>> team{};
        for (std::uint64_t number = first; number < end; ++number) own(team, number);
      };
      if constexpr (kTuned) {
        context_.vectorised(chunk);
      } else {
        chunk();
      }
    });
  }

  void mark_strong(const Threshold& threshold) const {
    if constexpr (kTuned) {
      mark_strong_tuned(context_, threshold);
    } else {
      const ThresholdPixel<Cpu> step{threshold};
      each(step.count(), step);
    }
  }

 private:
  template <class Chunk>
  void in_chunks(std::uint64_t count, std::uint64_t size, const Chunk& chunk) const {
#pragma omp parallel for schedule(dynamic) num_threads(context_.threads()) if (count > size)
    for (std::uint64_t first = 0; first < count; first += size)
      chunk(first, std::min(first + size, count));
  }

  const Context& context_;
};

}  // namespace braggbench::ports::openmp
