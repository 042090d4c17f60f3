#include "kernels/common/frames.hpp"

#include "support/parallel.hpp"

namespace braggbench {

// `reader` counts as a value, since it decides which frames are streamed.
Frames copy_of(const bb_frames& view) {
  Frames frames{
      {{view.panels, view.panels + view.panel_count}, view.frame_count, view.is_sweep != 0}};
  frames.is_streamed = view.read_frame != nullptr;
  frames.pixels.resize(view.pixel_count * view.frame_count);
  if (!frames.is_streamed) {
    std::copy_n(static_cast<const std::int32_t*>(view.pixels.host), frames.pixels.size(),
                frames.pixels.begin());
  }
  bb_text reason{};
  for (std::uint32_t n = 0; frames.is_streamed && n < view.frame_count; ++n) {
    if (view.read_frame(view.reader, n, &frames.pixels[n * view.pixel_count], &reason) != BB_OK)
      throw InputError(reason.text);
  }
  return frames;
}

SpotFinding copy_of(const bb_spot_finding& view) {
  return {copy_of(*view.frames),
          {view.gain, view.background_sigmas, view.strong_sigmas, view.global_threshold,
           view.half_width, view.min_count, view.min_spot_size, view.max_spot_size}};
}

void add_inputs(const bb_frames& frames, ProblemInputs& inputs) {
  inputs.frames = &frames;
  inputs.add("frames", &frames, 1, frames.panels, frames.pixels.host);
  inputs.add("panels", frames.panels, frames.panel_count);
  inputs.add_image<std::int32_t>("pixels", frames.pixels, frames.pixel_count * frames.frame_count);
  inputs.least_read_bytes = frames.pixel_count * sizeof(std::int32_t);
}

void add_inputs(const bb_spot_finding& problem, ProblemInputs& inputs) {
  inputs.add("bb_spot_finding", &problem, 1, problem.frames);
  add_inputs(*problem.frames, inputs);
}

// One pair of neighbours in each 16 pixels changes places, which keeps the background's
// statistics and the number of spots.
void vary_frames(Frames& frames, const Variation& variation) {
  constexpr std::size_t kStretch = 16;
  for (bb_frame_panel& panel : frames.layout.panels) {
    for (double& part : panel.origin_mm) part *= variation.factor(Draw::distance, kGeometryChange);
  }
  in_parallel(
      frames.pixels.size() / kStretch, 1U << 20U, [&](std::uint64_t n, std::size_t /*worker*/) {
        std::int32_t* pair = &frames.pixels[n * kStretch + variation.bits(n) % (kStretch - 1)];
        std::swap(pair[0], pair[1]);
      });
}

void vary_search(SpotFinding& search, const Variation& variation) {
  vary_frames(search.frames, variation);
  variation.shrink(search.criteria.gain, kSlightChange);
  variation.shrink(search.criteria.background_sigmas, kSlightChange);
  variation.shrink(search.criteria.strong_sigmas, kSlightChange);
}

bb_operations frame_work(const Frames& frames, int readings) {
  const double bytes = frames.total_pixels() * sizeof(std::int32_t);
  return bytes_moved(bytes, frames.is_streamed ? readings * bytes : 0);
}

Frames all_masked(Frames frames) {
  std::fill(frames.pixels.begin(), frames.pixels.end(), BB_MASKED_PIXEL);
  return frames;
}

}  // namespace braggbench
