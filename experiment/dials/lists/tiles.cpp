#include "experiment/dials/lists/tiles.hpp"

namespace braggbench::expt {
namespace {

Motion local_frame_of(const Json& node) {
  const auto vector = [&](const char* key) { return to_vector(node.at(key)); };
  const Vector3d fast = vector("fast_axis").normalized();
  const Vector3d slow = vector("slow_axis").normalized();
  Motion frame = Motion::Identity();
  frame.linear() << fast, slow, fast.cross(slow);
  frame.translation() = vector("origin");
  return frame;
}

class TileFinder {
 public:
  TileFinder(const Json& detector, std::uint32_t level) : detector_(detector), level_(level) {}

  void visit(const Json::json_pointer& place, const Motion& parent, std::uint32_t depth) {
    const Json& node = detector_.at(place);
    const bool is_panel = node.contains("panel");
    if (!is_panel && node.value("children", Json()).empty()) return;
    const std::uint32_t panel = node.value("panel", 0);
    if (depth == level_ || (is_panel && depth < level_)) {
      const Json::json_pointer moved = is_panel ? Json::json_pointer("/panels") / panel : place;
      const Json name = detector_.at(moved).value("name", Json());
      tiles.push_back({name.is_string() ? name.get<std::string>() : "", {}, moved, parent});
    }
    if (is_panel) {
      tiles.back().panels.push_back(panel);
      deepest = std::max(deepest, depth);
      return;
    }
    for (std::size_t n = 0; n < node["children"].size(); ++n)
      visit(place / "children" / n, parent * local_frame_of(node), depth + 1);
  }

  std::vector<Tile> tiles;
  std::uint32_t deepest = 0;

 private:
  const Json& detector_;
  std::uint32_t level_;
};

}  // namespace

std::vector<Tile> tiles_at(Json& detector, std::uint32_t level) {
  if (detector.value("hierarchy", Json()).empty()) {
    Json& root = detector["hierarchy"];
    root = {{"fast_axis", {1, 0, 0}}, {"slow_axis", {0, 1, 0}}, {"origin", {0, 0, 0}}};
    for (std::size_t n = 0; n < detector["panels"].size(); ++n)
      root["children"].push_back({{"panel", n}});
  }
  // As in DIALS, it is a lone panel that moves, and not its groups.
  TileFinder finder(detector, detector["panels"].size() == 1 ? UINT32_MAX : level);
  finder.visit(Json::json_pointer("/hierarchy"), Motion::Identity(), 0);
  if (level > finder.deepest)
    reject("there is no level {}: the detector's panels lie at level {}", level, finder.deepest);
  std::erase_if(finder.tiles, [](const Tile& tile) { return tile.panels.empty(); });
  return finder.tiles;
}

void move_tile(Json& detector, const Tile& tile, const Motion& motion) {
  Json& node = detector.at(tile.node);
  const Motion frame = tile.parent.inverse() * motion * tile.parent * local_frame_of(node);
  node["fast_axis"] = json_of(Vector3d(frame.linear().col(0)));
  node["slow_axis"] = json_of(Vector3d(frame.linear().col(1)));
  node["origin"] = json_of(Vector3d(frame.translation()));
}

Vector3d centre_mm(const Tile& tile, const Detector& detector) {
  Vector3d sum_mm = Vector3d::Zero();
  for (const std::uint32_t number : tile.panels) {
    const Panel& panel = detector.panels().at(number);
    sum_mm += panel.origin_mm + panel.fast_count * panel.pixel_mm.x() / 2 * panel.fast +
              panel.slow_count * panel.pixel_mm.y() / 2 * panel.slow;
  }
  return sum_mm / static_cast<double>(tile.panels.size());
}

Matrix3d turn_by(const Vector3d& turn_rad) {
  return turn_about(turn_rad.normalized(), turn_rad.norm());
}

Motion motion_of(const Vector3d& shift_mm, const Vector3d& turn_rad, const Vector3d& pivot_mm) {
  Motion motion = Motion::Identity();
  motion.linear() = turn_by(turn_rad);
  motion.translation() = shift_mm + pivot_mm - motion.linear() * pivot_mm;
  return motion;
}

}  // namespace braggbench::expt
