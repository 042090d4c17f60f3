#include "experiment/dials/expt_panel.hpp"

#include <utility>

namespace braggbench::expt {
namespace {

// T, the length of a unit ray within the sensor.
double path_mm(const Panel& panel, const Vector3d& u) {
  return panel.thickness_mm / std::abs(u.dot(panel.fast.cross(panel.slow)));
}

// On the panel without its distortion.
Vector3d ray_recorded_at(const Panel& panel, const Vector2d& recorded_mm) {
  const auto through = [&](const Vector2d& mm) -> Vector3d {
    return (panel.origin_mm + mm.x() * panel.fast + mm.y() * panel.slow).normalized();
  };
  return through(recorded_mm - panel.parallax_mm(through(recorded_mm)));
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

Vector2d Panel::offset_px(const Vector2d& point_px) const {
  if (!distortion) return Vector2d::Zero();
  const auto x = static_cast<std::size_t>(std::clamp(point_px.x(), 0.0, fast_count - 1.0));
  const auto y = static_cast<std::size_t>(std::clamp(point_px.y(), 0.0, slow_count - 1.0));
  return distortion->offsets_px[y * fast_count + x];
}

Vector2d Panel::entry_mm(const Vector3d& ray, const Vector3d& from_mm) const {
  const Vector3d normal = fast.cross(slow);
  const Vector3d corner_mm = origin_mm - from_mm;
  const Vector3d offset_mm = ray * (corner_mm.dot(normal) / ray.dot(normal)) - corner_mm;
  return {offset_mm.dot(fast), offset_mm.dot(slow)};
}

Vector2d Panel::recorded_px(const Vector2d& entry_mm, const Vector3d& ray) const {
  const Vector2d ideal_px = (entry_mm + parallax_mm(ray)).cwiseQuotient(pixel_mm);
  return ideal_px + offset_px(ideal_px);
}

Vector3d Panel::ray_to(const Vector2d& point_px) const {
  return ray_recorded_at(*this, (point_px - offset_px(point_px)).cwiseProduct(pixel_mm));
}

// It is at a corner, where the angle turns along an edge, or straight back towards the source.
Vector3d Panel::widest_ray(const Vector3d& beam) const {
  const Vector2d low_mm = -(distortion ? distortion->largest_px : 0) * pixel_mm;
  const Vector2d high_mm = Vector2d(fast_count, slow_count).cwiseProduct(pixel_mm) - low_mm;
  Vector3d widest = beam.normalized();
  const auto consider = [&](const Vector2d& mm) {
    if (!mm.allFinite()) return;
    const Vector3d ray = ray_recorded_at(*this, mm.cwiseMax(low_mm).cwiseMin(high_mm));
    if (ray.dot(beam) < widest.dot(beam)) widest = ray;
  };
  // Along p + t e, the cosine is stationary where (e.s) |p + t e|^2 = (p + t e).s (p.e + t).
  const auto turning_mm = [&](const Vector3d& p, const Vector3d& e) {
    return (p.dot(beam) * p.dot(e) - e.dot(beam) * p.squaredNorm()) /
           (e.dot(beam) * p.dot(e) - p.dot(beam));
  };
  for (const Vector2d& corner : {low_mm, high_mm}) {
    consider({corner.x(), low_mm.y()});
    consider({corner.x(), high_mm.y()});
    consider({turning_mm(origin_mm + corner.y() * slow, fast), corner.y()});
    consider({corner.x(), turning_mm(origin_mm + corner.x() * fast, slow)});
  }
  const Vector3d normal = fast.cross(slow);
  const Vector3d to_beam_mm = beam * origin_mm.dot(normal) / beam.dot(normal) - origin_mm;
  consider({to_beam_mm.dot(fast), to_beam_mm.dot(slow)});
  return widest;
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
    if (!(v.z() > nearness)) continue;
    const Vector2d mm = v.head<2>() / v.z();
    Vector2d entry_px = mm.cwiseQuotient(panel.pixel_mm);
    if (panel.distortion) entry_px += panel.offset_px(entry_px);
    if (!(entry_px.minCoeff() >= 0 && entry_px.x() < panel.fast_count &&
          entry_px.y() < panel.slow_count)) {
      continue;
    }
    nearness = v.z();
    hit = Hit{number, panel.recorded_px(mm, ray)};
  }
  return hit;
}

}  // namespace braggbench::expt
