#include "kernels/common/faults_device.hpp"

#include <algorithm>

#include "ports/common/algorithms/frames/frame_ring.hpp"

namespace braggbench::ports::faults {

WindowSums sums_over(const Window& window) {
  const int reach = window.panel.half_width();
  WindowSums sums{};
  for (int y = window.y - reach; y <= window.y + reach; ++y)
    sums = sums + window.panel.row_sums(window.x, y);
  return sums;
}

StepDevice::FrameStream::FrameStream(bb_context& context, const bb_frames& frames,
                                     std::uint32_t batch_frames)
    : context_(static_cast<FrameContext&>(context)),
      frames_(frames),
      batch_frames_(batch_frames),
      pixels_(frames.pixel_count * batch_frames) {}

void StepDevice::FrameStream::for_each_batch(
    const std::function<void(std::uint32_t, const std::int32_t*)>& visit) {
  for (std::uint32_t first = 0; first < frames_.frame_count; first += batch_frames_) {
    const auto copy = [&](std::uint32_t slot) {
      read_frame(frames_, first + slot, pixels_.data() + slot * frames_.pixel_count);
    };
    const std::uint32_t last = std::min(batch_frames_, frames_.frame_count - first) - 1;
    for (std::uint32_t slot = 0; slot < last; ++slot) copy(slot);
    if (context_.waits_for_frames) copy(last);
    visit(first, pixels_.data());
    if (!context_.waits_for_frames) copy(last);
  }
}

bool StepDevice::is_strong(const Threshold& threshold, std::uint32_t frame,
                           std::uint32_t element) const {
  const PanelPixel at = threshold.batch.geometry.locate(element);
  const WindowedPanel<0> panel(threshold, frame, at.panel);
  const std::int32_t value = panel.pixels[element];
  return panel.trusts(value) &&
         threshold.is_strong(value, context_.window_sums({panel, at.x, at.y}));
}

void StepDevice::mark_strong(const Threshold& threshold) const {
  constexpr std::uint32_t kLanes = kWaveLanes;
  const FrameBatch& batch = threshold.batch;
  for (std::uint32_t frame = batch.first; frame < batch.end(); ++frame) {
    for (std::uint32_t first = 0; first < batch.geometry.pixel_count; first += kLanes) {
      const std::uint64_t strong =
          context_.wave.vote(static_cast<int>(std::min(kLanes, batch.geometry.pixel_count - first)),
                             [&](int lane) { return is_strong(threshold, frame, first + lane); });
      for_each_bit<Cpu>(strong, [&](int lane) { threshold.mark<Cpu>(frame, first + lane); });
    }
  }
}

SpotSearch::SpotSearch(const bb_spot_finding& given)
    : panels(given.frames->panels, given.frames->panels + given.frames->panel_count),
      frames(*given.frames),
      criteria(given) {
  frames.panels = panels.data();
  criteria.frames = &frames;
}

}  // namespace braggbench::ports::faults
