#include <algorithm>

#include "kernels/common/crop.hpp"
#include "kernels/common/frames.hpp"
#include "support/geometry.hpp"

namespace braggbench {
namespace {

using FrameCrop = Crop<bb_frame_panel>;

void crop_frames(Integration& data, FrameCrop::Axis axis, std::size_t first, std::size_t end) {
  FrameLayout& layout = data.spot_finding.frames.layout;
  std::vector<std::array<double, 2>> corners;  // of what is kept of each panel
  const FrameCrop crop(layout.panels, axis, first, end,
                       [&](bb_frame_panel& panel, double x, double y) {
                         store(Vector3d(panel.origin_mm) + x * Vector3d(panel.fast_step_mm) +
                                   y * Vector3d(panel.slow_step_mm),
                               panel.origin_mm);
                         corners.push_back({x, y});
                       });
  crop.apply_to(data.spot_finding.frames.pixels, layout.pixel_count());
  layout.panels = crop.panels;

  std::vector<bb_prediction> kept;
  for (bb_prediction prediction : data.predictions) {
    if (axis == FrameCrop::kPanels) prediction.panel -= first;  // earlier ones wrap round
    if (prediction.panel >= layout.panels.size()) continue;
    const bb_frame_panel& panel = layout.panels[prediction.panel];
    prediction.x -= corners[prediction.panel][0];
    prediction.y -= corners[prediction.panel][1];
    const double pixels_off =
        std::max({-prediction.x, -prediction.y, prediction.x - panel.fast_count,
                  prediction.y - panel.slow_count});
    if (pixels_off <= 1) kept.push_back(prediction);
  }
  data.predictions = std::move(kept);
}

void keep_frames(Integration& data, std::size_t first, std::size_t end) {
  Frames& frames = data.spot_finding.frames;
  const std::int32_t* all = frames.pixels.data();
  const std::size_t size = frames.layout.pixel_count();
  frames.pixels = std::vector(all + first * size, all + end * size);
  frames.layout.frame_count = end - first;
  for (bb_prediction& prediction : data.predictions) {
    prediction.z -= static_cast<double>(first);
    for (std::uint32_t* frame : {&prediction.first_frame, &prediction.end_frame})
      *frame = std::clamp<std::size_t>(*frame, first, end) - first;
  }
  std::erase_if(data.predictions,
                [](const bb_prediction& one) { return one.first_frame == one.end_frame; });
}

// Calls visit(value, panel) for each pixel of each frame.
template <class Data, class Visit>
void for_each_value(Data& frames, Visit visit) {
  for (auto value = frames.pixels.begin(); value != frames.pixels.end();) {
    for (const bb_frame_panel& panel : frames.layout.panels) {
      for (std::size_t n = std::size_t{panel.fast_count} * panel.slow_count; n > 0; --n)
        visit(*value++, panel);
    }
  }
}

void add_pixel_feature(Simplifications<Integration>& ways, const char* name, const Frames& frames,
                       bool (*is_such)(std::int32_t value, const bb_frame_panel& panel)) {
  bool is_present = false;
  for_each_value(frames, [&](std::int32_t value, const bb_frame_panel& panel) {
    is_present = is_present || is_such(value, panel);
  });
  ways.feature(name, is_present, [is_such](Integration& to) {
    for_each_value(to.spot_finding.frames, [&](std::int32_t& value, const bb_frame_panel& panel) {
      if (is_such(value, panel)) value = std::clamp(0, panel.least_trusted, panel.most_trusted);
    });
  });
}

}  // namespace

Simplifications<Integration> frame_simplifications(const SpotFinding& search) {
  const Frames& frames = search.frames;
  Simplifications<Integration> ways;
  ways.sizes.push_back({"frames", frames.layout.frame_count, keep_frames});
  FrameCrop::list_sizes(ways, frames.layout.panels, crop_frames);
  ways.feature("streamed frames", frames.is_streamed,
               [](Integration& to) { to.spot_finding.frames.is_streamed = false; });
  ways.feature("a gain", search.criteria.gain != 1,
               [](Integration& to) { to.spot_finding.criteria.gain = 1; });
  add_pixel_feature(
      ways, "masked or untrusted pixels", frames,
      [](std::int32_t value, const bb_frame_panel& panel) { return value < panel.least_trusted; });
  add_pixel_feature(ways, "overloads", frames, [](std::int32_t value, const bb_frame_panel& panel) {
    return value > panel.most_trusted;
  });
  return ways;
}

}  // namespace braggbench
