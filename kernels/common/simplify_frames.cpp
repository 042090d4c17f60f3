#include <algorithm>

#include "support/geometry.hpp"
#include "kernels/common/crop.hpp"

namespace braggbench {
namespace {

using FrameCrop = Crop<bb_frame_panel>;

// Spot finding is simplified as an integration without predictions.
void crop_frames(IntegrationData& data, FrameCrop::Axis axis, std::size_t first, std::size_t end) {
  FrameLayout& layout = data.spot_finding.layout;
  std::vector<std::array<double, 2>> corners;  // of what is kept of each panel
  const FrameCrop crop(layout.panels, axis, first, end,
                       [&](bb_frame_panel& panel, double x, double y) {
                         store(Vector3d(panel.origin_mm) + x * Vector3d(panel.fast_step_mm) +
                                   y * Vector3d(panel.slow_step_mm),
                               panel.origin_mm);
                         corners.push_back({x, y});
                       });
  crop.apply_to(data.spot_finding.pixels, layout.pixel_count());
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

void keep_frames(IntegrationData& data, std::size_t first, std::size_t end) {
  SpotFindingData& frames = data.spot_finding;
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

void add_pixel_feature(Simplifications<IntegrationData>& ways, const char* name,
                       const SpotFindingData& frames,
                       bool (*is_such)(std::int32_t value, const bb_frame_panel& panel)) {
  bool is_present = false;
  for_each_value(frames, [&](std::int32_t value, const bb_frame_panel& panel) {
    is_present = is_present || is_such(value, panel);
  });
  ways.feature(name, is_present, [is_such](IntegrationData& to) {
    for_each_value(to.spot_finding, [&](std::int32_t& value, const bb_frame_panel& panel) {
      if (is_such(value, panel)) value = std::clamp(0, panel.least_trusted, panel.most_trusted);
    });
  });
}

Simplifications<IntegrationData> frame_ways(const SpotFindingData& frames) {
  Simplifications<IntegrationData> ways;
  ways.sizes.push_back({"frames", frames.layout.frame_count, keep_frames});
  FrameCrop::list_sizes(ways, frames.layout.panels, crop_frames);
  ways.feature("streamed frames", frames.is_streamed,
               [](IntegrationData& to) { to.spot_finding.is_streamed = false; });
  ways.feature("a gain", frames.criteria.gain != 1,
               [](IntegrationData& to) { to.spot_finding.criteria.gain = 1; });
  add_pixel_feature(
      ways, "masked or untrusted pixels", frames,
      [](std::int32_t value, const bb_frame_panel& panel) { return value < panel.least_trusted; });
  add_pixel_feature(ways, "overloads", frames, [](std::int32_t value, const bb_frame_panel& panel) {
    return value > panel.most_trusted;
  });
  return ways;
}

// Applies a change of `frame_ways` to a map's frames.
template <class Change, class... Range>
void change_frames(ReciprocalMapData& map, const Change& change, Range... range) {
  IntegrationData whole{{std::move(map.layout), std::move(map.pixels), map.is_streamed, {}}, {}, 0};
  change(whole, range...);
  map.layout = std::move(whole.spot_finding.layout);
  map.pixels = std::move(whole.spot_finding.pixels);
  map.is_streamed = whole.spot_finding.is_streamed;
}

}  // namespace

Simplifications<SpotFindingData> simplifications_of(const SpotFindingData& data) {
  const auto on_frames = [](const auto& change) {
    return [change](SpotFindingData& to, auto... range) {
      IntegrationData whole{std::move(to), {}, 0};
      change(whole, range...);
      to = std::move(whole.spot_finding);
    };
  };
  const Simplifications<IntegrationData> shared = frame_ways(data);
  Simplifications<SpotFindingData> ways;
  for (const auto& size : shared.sizes)
    ways.sizes.push_back({size.unit, size.count, on_frames(size.keep)});
  for (const auto& feature : shared.features)
    ways.feature(feature.name, true, on_frames(feature.remove));
  ways.feature("a sweep", data.layout.is_sweep,
               [](SpotFindingData& to) { to.layout.is_sweep = false; });
  return ways;
}

Simplifications<IntegrationData> simplifications_of(const IntegrationData& data) {
  Simplifications<IntegrationData> ways = frame_ways(data.spot_finding);
  ways.list(
      "predictions", data, [](auto& in) -> auto& { return in.predictions; });
  const FrameLayout& layout = data.spot_finding.layout;
  if (layout.frame_count > 1 && !layout.is_sweep) return ways;  // no two stills share a lattice
  const auto is_of_later_lattice = [](const bb_prediction& one) { return one.lattice > 0; };
  ways.feature("a lattice other than the first",
               std::any_of(data.predictions.begin(), data.predictions.end(), is_of_later_lattice),
               [](IntegrationData& to) {
                 for (bb_prediction& prediction : to.predictions) prediction.lattice = 0;
               });
  return ways;
}

Simplifications<ReciprocalMapData> simplifications_of(const ReciprocalMapData& data) {
  const auto shared = frame_ways({data.layout, data.pixels, data.is_streamed, {}});
  Simplifications<ReciprocalMapData> ways;
  for (const auto& size : shared.sizes) {
    const auto keep = [size](ReciprocalMapData& to, std::size_t first, std::size_t end) {
      const auto cut = [&](auto& items) { items = {items.begin() + first, items.begin() + end}; };
      change_frames(to, size.keep, first, end);
      if (to.geometry.poses.size() != to.layout.frame_count) cut(to.geometry.poses);
      if (to.geometry.sensors.size() != to.layout.panels.size()) cut(to.geometry.sensors);
    };
    ways.sizes.push_back({size.unit, size.count, keep});
  }
  for (std::size_t axis = 0; axis < kGridSteps.size(); ++axis) {
    ways.sizes.push_back({kGridSteps.at(axis), data.geometry.shape.size.at(axis) - 1,
                          [axis](ReciprocalMapData& to, std::size_t first, std::size_t end) {
                            to.geometry.shape.size.at(axis) = end - first + 1;
                          }});
  }
  for (const auto& feature : shared.features) {
    ways.feature(feature.name, true,
                 [feature](ReciprocalMapData& to) { change_frames(to, feature.remove); });
  }
  const std::vector<bb_sensor>& sensors = data.geometry.sensors;
  const auto has_parallax = [](const bb_sensor& sensor) {
    return sensor.thickness_mm > 0 && sensor.attenuation_per_mm > 0;
  };
  ways.feature(
      "parallax", std::any_of(sensors.begin(), sensors.end(), has_parallax),
      [](ReciprocalMapData& to) { to.geometry.sensors.assign(to.layout.panels.size(), {}); });
  return ways;
}

}  // namespace braggbench
