#include "experiment/headers/header_parts.hpp"

#include <algorithm>

#include "formats/text/text_table.hpp"
#include "support/limits.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

Motion motion_along(std::span<const Axis> chain) {
  Motion motion = Motion::Identity();
  for (const Axis& axis : chain) {
    motion.translate(axis.offset_mm);
    if (axis.is_rotation) {
      motion.rotate(turn_about(axis.vector.normalized(), axis.setting / kDegreesPerRadian));
    } else {
      motion.translate(axis.setting * axis.vector);
    }
  }
  return motion;
}

Json node_at(const std::string& name, const Motion& frame,
             const Vector3d& origin_mm = Vector3d::Zero(), const Vector3d& fast = Vector3d::UnitX(),
             const Vector3d& slow = Vector3d::UnitY()) {
  return {{"name", name},
          {"type", ""},
          {"origin", json_of(Vector3d(frame * origin_mm))},
          {"fast_axis", json_of(Vector3d(frame.linear() * fast.normalized()))},
          {"slow_axis", json_of(Vector3d(frame.linear() * slow.normalized()))}};
}

Json model_of_panel(const StatedPanel& panel, const Motion& frame) {
  Json model = node_at(panel.name, frame, panel.origin_mm, panel.fast, panel.slow);
  model.update({{"type", "SENSOR_PAD"},
                {"image_size", panel.size},
                {"raw_image_offset", {0, 0}},
                {"pixel_size", {panel.pixel_mm.x(), panel.pixel_mm.y()}},
                {"trusted_range", panel.trusted_range},
                {"gain", panel.gain},
                {"pedestal", panel.pedestal},
                {"mask", Json::array()},
                {"px_mm_strategy", {{"type", "SimplePxMmStrategy"}}}});
  return model;
}

Json& group_below(Json& parent, std::span<const Axis> axes) {
  Json& children = parent["children"];
  for (Json& child : children) {
    if (child.value("name", "") == axes.back().name) return child;
  }
  return children.emplace_back(node_at(axes.back().name, motion_along(axes)));
}

}  // namespace

double stated_number(std::string_view word, std::string_view name) {
  const double number = parse_number(word).value_or(NAN);
  if (!(std::abs(number) < limits::kMagnitude)) distrust("it has no number for {}", name);
  return number;
}

double stated_positive(std::optional<double> number, std::string_view name) {
  if (!number) distrust("it has no {}", name);
  if (!(*number > 0 && *number < limits::kMagnitude)) distrust("its {} is {:g}", name, *number);
  return *number;
}

AxisChain chain_from(std::string name,
                     const std::function<std::pair<Axis, std::string>(const std::string&)>& find) {
  constexpr std::size_t kLongestChain = 30;
  AxisChain chain;
  while (!name.empty()) {
    if (chain.size() == kLongestChain) distrust("its axis {} depends on itself", name);
    auto [axis, outer] = find(name);
    if (!(axis.vector.norm() > 0) && (axis.setting != 0 || axis.step != 0))
      distrust("its axis {} has no direction", name);
    if (!std::isfinite(axis.vector.sum() + axis.offset_mm.sum() + axis.setting + axis.step))
      distrust("its axis {} holds NaN or infinity", name);
    chain.insert(chain.begin(), std::move(axis));
    name = outer;
  }
  return chain;
}

Json single_axis(const Vector3d& axis) {
  const Json unit_matrix{1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0};
  return {{"rotation_axis", json_of(axis)},
          {"fixed_rotation", unit_matrix},
          {"setting_rotation", unit_matrix}};
}

void read_rotation(AxisChain chain, FrameHeader& header) {
  std::erase_if(chain, [](const Axis& axis) { return !axis.is_rotation || axis.vector.isZero(0); });
  if (chain.empty()) return;
  std::ranges::reverse(chain);
  const auto turns = [](const Axis& axis) { return axis.step != 0; };
  if (std::ranges::count_if(chain, turns) > 1) distrust("several of its axes turn at once");
  const std::size_t scanned = (std::ranges::find_if(chain, turns) - chain.begin()) % chain.size();
  header.start_deg = std::exchange(chain[scanned].setting, 0);
  header.step_deg = chain[scanned].step;
  if (chain.size() == 1) {
    header.goniometer = single_axis(chain[0].vector);
    return;
  }
  header.goniometer["scan_axis"] = scanned;
  for (const Axis& axis : chain) {
    header.goniometer["axes"].push_back(json_of(axis.vector));
    header.goniometer["angles"].push_back(axis.setting);
    header.goniometer["names"].push_back(axis.name.substr(axis.name.rfind('/') + 1));
  }
}

StatedPanel square_on(double distance_mm, const Vector2d& beam_mm, const Vector2d& pixel_mm,
                      FrameShape shape) {
  if (shape.panels > 1) distrust("it has {} panels, and the place of only one", shape.panels);
  if (beam_mm.isZero(0)) distrust("its beam centre was never set");
  return {"Panel",
          {},
          {-beam_mm.x(), beam_mm.y(), -distance_mm},
          Vector3d::UnitX(),
          -Vector3d::UnitY(),
          pixel_mm,
          {shape.fast_count, shape.slow_count}};
}

Json detector_of(const std::vector<StatedPanel>& panels, bool first_is_root) {
  Json detector{{"hierarchy", node_at("", Motion::Identity())}};
  Json& root = detector["hierarchy"];
  for (const StatedPanel& panel : panels) {
    std::span<const Axis> chain = panel.chain;
    Json* group = &root;
    while (panels.size() > 1 && !chain.empty()) {
      const std::string& component = chain.front().component;
      std::size_t count = 1;
      while (count < chain.size() && !component.empty() && chain[count].component == component)
        ++count;
      // In imgCIF the innermost component holds the panel's own axes.
      if (first_is_root && count == chain.size()) break;
      group = &group_below(*group, chain.first(count));
      chain = chain.subspan(count);
    }
    (*group)["children"].push_back({{"panel", detector["panels"].size()}});
    detector["panels"].push_back(model_of_panel(panel, motion_along(chain)));
  }
  if (first_is_root && root["children"].size() == 1 && root["children"][0].contains("children"))
    root = Json(root["children"][0]);
  return detector;
}

}  // namespace braggbench::expt
