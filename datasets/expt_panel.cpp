#include "datasets/expt_panel.hpp"

#include <utility>

namespace braggbench::expt {
namespace {

// T, the length of a unit ray within the sensor.
double path_mm(const Panel& panel, const Vector3d& u) {
  return panel.thickness_mm / std::abs(u.dot(panel.fast.cross(panel.slow)));
}

}  // namespace

double Panel::efficiency(const Vector3d& ray) const {
  const double absorbed = -std::expm1(-mu_per_mm * path_mm(*this, ray.normalized()));
  return absorbed > 0 ? absorbed : 1;
}

// L = 1/mu - (T + 1/mu) exp(-mu T), along the ray.
Vector2d Panel::parallax_mm(const Vector3d& ray) const {
  if (!has_parallax || mu_per_mm == 0) return Vector2d::Zero();
  const Vector3d u = ray.normalized();
  const double depth = mu_per_mm * path_mm(*this, u);
  const double length_mm = (-std::expm1(-depth) - depth * std::exp(-depth)) / mu_per_mm;
  return length_mm * Vector2d(u.dot(fast), u.dot(slow));
}

Vector3d Panel::ray_to(const Vector2d& point_px) const {
  const auto through = [this](const Vector2d& mm) -> Vector3d {
    return (origin_mm + mm.x() * fast + mm.y() * slow).normalized();
  };
  const Vector2d recorded_mm = point_px.cwiseProduct(pixel_mm);
  return through(recorded_mm - parallax_mm(through(recorded_mm)));
}

Detector::Detector(std::vector<Panel> panels) : panels_(std::move(panels)) {
  for (const Panel& panel : panels_) {
    Matrix3d axes;
    axes << panel.fast, panel.slow, panel.origin_mm;
    projections_.emplace_back(axes.inverse());
  }
}

// [fast slow origin] v = ray puts the point at (v1, v2) / v3, and the nearest has the largest v3.
std::optional<Hit> Detector::hit_by(const Vector3d& ray) const {
  std::optional<Hit> hit;
  double nearness = 0;
  for (std::uint32_t number = 0; number < panels_.size(); ++number) {
    const Panel& panel = panels_[number];
    const Vector3d v = projections_[number] * ray;
    if (v.z() <= nearness || v.x() < 0 || v.y() < 0) continue;
    const Vector2d mm = v.head<2>() / v.z();
    if (mm.x() >= panel.fast_count * panel.pixel_mm.x() ||
        mm.y() >= panel.slow_count * panel.pixel_mm.y()) {
      continue;
    }
    nearness = v.z();
    hit = Hit{number, (mm + panel.parallax_mm(ray)).cwiseQuotient(panel.pixel_mm)};
  }
  return hit;
}

}  // namespace braggbench::expt
