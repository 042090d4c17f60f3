#include "experiment/dials/expt_detector.hpp"

#include <utility>

#include "support/limits.hpp"

namespace braggbench::expt {
namespace {

using Eigen::Isometry3d;

constexpr int kDeepestHierarchy = 32;
constexpr auto kLongestSide = static_cast<std::int64_t>(limits::kPixelsAlongPanel);

// From the coordinates of a panel or group to those of its parent.
Isometry3d read_frame(const JsonNode& node) {
  const Vector3d fast = read_direction(node["fast_axis"]);
  const Vector3d slow = read_direction(node["slow_axis"]);
  if (std::abs(fast.dot(slow)) > 1e-5)
    node.reject_value("has fast and slow axes that are not at a right angle");
  Isometry3d frame = Isometry3d::Identity();
  frame.linear() << fast, slow, fast.cross(slow);
  frame.translation() = read_vector(node["origin"]);
  return frame;
}

// Gives each panel below `node` the frame of its parent.
void walk(const JsonNode& node, const Isometry3d& parent, int depth,
          std::vector<std::optional<Isometry3d>>& parents) {
  if (depth > kDeepestHierarchy) node.reject_value("is nested too deeply");
  if (node.has("panel")) {
    std::optional<Isometry3d>& entry = parents[node["panel"].integer(0, std::ssize(parents) - 1)];
    if (entry) node.reject_value("names a panel for the second time");
    entry = parent;
  } else if (node.has("children")) {
    const Isometry3d frame = parent * read_frame(node);
    for (const JsonNode& child : node["children"].items()) walk(child, frame, depth + 1, parents);
  }
}

void read_sensor(const JsonNode& node, Panel& panel) {
  if (node.has("thickness")) panel.thickness_mm = node["thickness"].not_negative();
  if (node.has("mu")) panel.mu_per_mm = node["mu"].not_negative();
  if (!node.has("px_mm_strategy")) return;
  const JsonNode strategy = node["px_mm_strategy"];
  const std::string type = strategy["type"].text();
  if (type.starts_with("Offset") && !panel.distortion)
    strategy.reject_value(fmt::format("is {}, but the imageset names no dx and dy maps", type));
  if (type == "SimplePxMmStrategy" || type == "OffsetPxMmStrategy") return;
  if (type != "ParallaxCorrectedPxMmStrategy" && type != "OffsetParallaxCorrectedPxMmStrategy")
    strategy.reject_value(fmt::format("is {}: such panels are not supported", type));
  panel.has_parallax = true;
  if (strategy.has("mu") && strategy.has("t0")) {  // in older lists; they replace the panel's
    panel.mu_per_mm = strategy["mu"].not_negative();
    panel.thickness_mm = strategy["t0"].not_negative();
  }
}

Rectangle read_rectangle(const JsonNode& node, const Panel& panel) {
  const auto side = [&](std::size_t position, std::uint32_t count) {
    const std::int64_t value = node.of_size(4).item(position).integer(INT32_MIN, INT32_MAX);
    return static_cast<std::uint32_t>(std::clamp<std::int64_t>(value, 0, count));
  };
  const Rectangle rectangle{side(0, panel.fast_count), side(1, panel.slow_count),
                            side(2, panel.fast_count), side(3, panel.slow_count)};
  if (rectangle.x1 < rectangle.x0 || rectangle.y1 < rectangle.y0)
    node.reject_value("ends before it starts");
  return rectangle;
}

void read_pixel_values(const JsonNode& node, Panel& panel) {
  const JsonNode range = node["trusted_range"].of_size(2);
  panel.trusted_range = {range.item(0).number(), range.item(1).number()};
  if (panel.trusted_range[0] >= panel.trusted_range[1]) range.reject_value("is empty");
  if (node.has("mask")) {
    for (const JsonNode& entry : node["mask"].items())
      panel.masked.push_back(read_rectangle(entry, panel));
  }
  if (node.has("gain")) panel.gain = node["gain"].positive();
  if (node.has("pedestal")) {
    panel.pedestal = node["pedestal"].number();
    if (std::abs(panel.pedestal) > 1e6) node["pedestal"].reject_value("is too large");
  }
}

Panel read_panel(const JsonNode& node, const Isometry3d& parent,
                 const std::shared_ptr<const Distortion>& distortion) {
  const Isometry3d frame = parent * read_frame(node);
  Panel panel;
  panel.origin_mm = frame.translation();
  panel.fast = frame.linear().col(0);
  panel.slow = frame.linear().col(1);
  if (std::abs(panel.origin_mm.dot(frame.linear().col(2))) < 1e-6)
    node.reject_value("lies in a plane through the sample");

  const JsonNode size = node["image_size"].of_size(2);
  panel.fast_count = size.item(0).integer(1, kLongestSide);
  panel.slow_count = size.item(1).integer(1, kLongestSide);
  for (int axis = 0; axis < 2; ++axis) {
    panel.pixel_mm[axis] = node["pixel_size"].of_size(2).item(axis).positive();
    if (node.has("raw_image_offset"))
      panel.stored_at[axis] = node["raw_image_offset"].item(axis).integer(0, kLongestSide);
  }
  if (panel.pixel_mm.minCoeff() < 1e-6) node["pixel_size"].reject_value("is too small");

  panel.distortion = distortion;
  if (distortion &&
      (distortion->fast_count != panel.fast_count || distortion->slow_count != panel.slow_count)) {
    size.reject_value(fmt::format("is not that of its dx and dy maps, {} x {} pixels",
                                  distortion->fast_count, distortion->slow_count));
  }
  read_sensor(node, panel);
  read_pixel_values(node, panel);
  if (node.has("name")) panel.name = node["name"].text();
  return panel;
}

}  // namespace

Vector3d read_vector(const JsonNode& node) { return Vector3d(node.of_size(3).numbers().data()); }

Vector3d read_direction(const JsonNode& node) {
  const Vector3d vector = read_vector(node);
  if (!(vector.norm() > 0)) node.reject_value("has no direction: its length is 0");
  return vector.normalized();
}

Detector read_detector(const JsonNode& node, const Distortions& distortions) {
  if (!node.has("panels")) node.reject_value("has no panels");
  const std::vector<JsonNode> entries = node["panels"].items();
  limits::require(static_cast<double>(entries.size()), limits::kPanels, "panels");
  if (!distortions.empty() && distortions.size() != entries.size()) {
    node.reject_value(fmt::format("has {} panel(s), but its dx and dy maps have {}", entries.size(),
                                  distortions.size()));
  }
  std::vector<std::optional<Isometry3d>> parents(entries.size());
  if (node.has("hierarchy")) {
    walk(node["hierarchy"], Isometry3d::Identity(), 0, parents);
  } else {
    parents.assign(entries.size(), Isometry3d::Identity());
  }

  std::vector<Panel> panels;
  double pixels = 0;
  for (std::size_t number = 0; number < entries.size(); ++number) {
    if (!parents[number]) entries[number].reject_value("is missing from the hierarchy");
    const Panel& panel = panels.emplace_back(read_panel(
        entries[number], *parents[number], distortions.empty() ? nullptr : distortions[number]));
    pixels += 1.0 * panel.fast_count * panel.slow_count;
  }
  limits::require(pixels, limits::kPixels, "pixels of a frame");
  return Detector(std::move(panels));
}

}  // namespace braggbench::expt
