#include "reports/viewer/panel_layout.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Geometry>

namespace braggbench::viewer {
namespace {

using Eigen::Vector3d;

constexpr double kLeastCosineOfTilt = 0.3;

// Away from the sample.
Vector3d normal_of(const bb_frame_panel& panel) {
  const Vector3d normal =
      Vector3d(panel.fast_step_mm).cross(Vector3d(panel.slow_step_mm)).normalized();
  return normal.dot(Vector3d(panel.origin_mm)) < 0 ? Vector3d(-normal) : normal;
}

}  // namespace

std::optional<std::vector<Picture::Panel>> project_panels(std::span<const bb_frame_panel> panels) {
  Vector3d ahead = Vector3d::Zero();
  for (const bb_frame_panel& panel : panels) ahead += normal_of(panel);
  ahead.normalize();
  const auto faces_us = [&](const bb_frame_panel& panel) {
    return normal_of(panel).dot(ahead) > kLeastCosineOfTilt;
  };
  if (!std::all_of(panels.begin(), panels.end(), faces_us)) return std::nullopt;

  const Vector3d first_fast(panels.front().fast_step_mm);
  const Vector3d right = (first_fast - first_fast.dot(ahead) * ahead).normalized();
  Vector3d down = ahead.cross(right);
  if (down.dot(Vector3d(panels.front().slow_step_mm)) < 0) down = -down;
  const auto project = [&](const double* xyz_mm) {
    const Vector3d in_pixels = Vector3d(xyz_mm) / first_fast.norm();
    return std::array{in_pixels.dot(right), in_pixels.dot(down)};
  };
  std::vector<Picture::Panel> placed;
  for (const bb_frame_panel& panel : panels) {
    placed.push_back({static_cast<int>(panel.fast_count), static_cast<int>(panel.slow_count),
                      project(panel.origin_mm), project(panel.fast_step_mm),
                      project(panel.slow_step_mm)});
  }
  return placed;
}

std::vector<Picture::Panel> tile_panels(std::span<const bb_frame_panel> panels) {
  double area = 0;
  for (const bb_frame_panel& panel : panels) area += 1.0 * panel.fast_count * panel.slow_count;
  const double row_width = std::sqrt(area);
  const double gap = row_width / 100;
  std::vector<Picture::Panel> placed;
  std::array<double, 2> corner{};
  double bottom = 0;
  for (const bb_frame_panel& panel : panels) {
    if (corner[0] > row_width) corner = {0, bottom + gap};
    placed.push_back({static_cast<int>(panel.fast_count),
                      static_cast<int>(panel.slow_count),
                      corner,
                      {1, 0},
                      {0, 1}});
    corner[0] += panel.fast_count + gap;
    bottom = std::max(bottom, corner[1] + panel.slow_count);
  }
  return placed;
}

}  // namespace braggbench::viewer
