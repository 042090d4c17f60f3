#include "reports/viewer/frame_sketch.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "reference/frames.hpp"

namespace braggbench::viewer {
namespace {

constexpr std::size_t kMostRings = 300;

// Black is well above all but the brightest hundredth of the pixels, so a background stays pale.
Picture::GreyScale frame_scale(reference::FramePixels pixels) {
  const auto bright = pixels.begin() + std::ssize(pixels) * 99 / 100;
  std::nth_element(pixels.begin(), bright, pixels.end());
  return {0, std::max(4.0 * *bright, 10.0), false};
}

}  // namespace

FrameSketch::FrameSketch(const Subject& subject, const bb_frames& frames)
    : Sketch({frames.panels, frames.panels + frames.panel_count}),
      frames_(frames),
      affords_reference_(1.0 * frames.pixel_count * frames.frame_count <= subject.most_work) {
  if (affords_reference_) return;
  picture.notes.emplace_back(
      "The reference would take too long, so its overlays and the difference are left out.");
}

std::uint32_t FrameSketch::draw_frame(const std::vector<FramePlace>& wrong,
                                      const FramePlace& otherwise) {
  const FramePlace& focus = wrong.empty() ? otherwise : wrong.front();
  const std::uint32_t frame = std::min(focus.frame, frames_.frame_count - 1);
  focus_on(focus.place);
  if (frames_.frame_count > 1) {
    picture.notes.push_back(
        fmt::format("Of frames 0 to {}, only frame {} is shown.", frames_.frame_count - 1, frame));
  }

  const reference::FramePixels pixels = reference::read_frame(frames_, frame);
  picture.scale = frame_scale(pixels);
  add_layer(affords_reference_ ? kAllPanes : kReferencePane | kPortPane,
            [&](std::uint64_t n) { return picture.scale.level_of(pixels[n]); });
  add_layer(kReferencePane | kPortPane, [&](std::uint64_t n) {
    const bool is_valid = reference::panel_of(frames_, place_of(n).panel).trusts(pixels[n]);
    return is_valid ? 0 : level_of(Ink::masked);
  });

  std::vector<Picture::Place> rings;
  for (const FramePlace& at : wrong) {
    if (at.frame == focus.frame) rings.push_back(at.place);
  }
  if (rings.size() > kMostRings) {
    picture.notes.push_back(fmt::format("Of {} places that differ here, the first {} have a ring.",
                                        rings.size(), kMostRings));
    rings.resize(kMostRings);
  }
  add_marks(kDifferencePane, Ink::wrong, rings);
  return frame;
}

}  // namespace braggbench::viewer
