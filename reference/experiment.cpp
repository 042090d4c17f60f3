#include "reference/experiment.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Geometry>

namespace braggbench::reference {
namespace {

// C = exp(-t x) - exp(-(t + 1) x), where x is the ray's path through one layer in attenuation
// lengths. The difference cancels for thin layers, so its error follows the first term.
Estimate absorbed_fraction(const bb_detector& detector, std::uint32_t layer, double cos_incidence,
                           double direction_error) {
  if (detector.layer_thickness_m == 0) return Estimate::exact(1);
  const double path = detector.layer_thickness_m / (detector.attenuation_length_m * cos_incidence);
  const double entering = std::exp(-(layer * path));
  const double leaving = std::exp(-((layer + 1) * path));
  const double exponent_error = std::abs((layer + 1) * path / cos_incidence) * direction_error;
  return Estimate::within(entering - leaving,
                          std::max(entering, leaving) * (direction_error / 4 + 2 * exponent_error));
}

}  // namespace

Matrix3d rotation(const Vector3d& unit_axis, double angle_rad) {
  return Eigen::AngleAxisd(angle_rad, unit_axis).toRotationMatrix();
}

Pixel locate(const bb_detector& detector, std::uint64_t element) {
  const std::span panels(detector.panels, detector.panel_count);
  const bb_panel& panel = *(std::partition_point(panels.begin(), panels.end(),
                                                 [&](const bb_panel& candidate) {
                                                   return candidate.first_pixel <= element;
                                                 }) -
                            1);
  const std::uint64_t within = element - panel.first_pixel;
  return {&panel, static_cast<std::uint32_t>(within % panel.fast_count),
          static_cast<std::uint32_t>(within / panel.fast_count)};
}

std::vector<SamplePoint> sample_points(const bb_detector& detector) {
  std::vector<SamplePoint> points;
  for (std::uint32_t layer = 0; layer < detector.layer_count; ++layer) {
    for (std::uint32_t v = 0; v < detector.oversample; ++v) {
      for (std::uint32_t u = 0; u < detector.oversample; ++u) points.push_back({layer, v, u});
    }
  }
  return points;
}

// Lengths are in metres.
Ray trace(const bb_detector& detector, const Pixel& pixel, const SamplePoint& point,
          const Rounding& rounding) {
  const Vector3d origin = as_vector(pixel.panel->origin_m);
  const Vector3d fast = as_vector(pixel.panel->fast);
  const Vector3d slow = as_vector(pixel.panel->slow);
  const Vector3d normal = as_vector(pixel.panel->normal);
  const double edge = pixel.panel->pixel_size_m;
  const double distance = origin.dot(normal);

  const double x = edge * (pixel.fast + (point.u + 0.5) / detector.oversample);
  const double y = edge * (pixel.slow + (point.v + 0.5) / detector.oversample);
  const double depth = (point.layer + detector.layer_depth_fraction) * detector.layer_thickness_m;
  Vector3d position = origin + x * fast + y * slow + depth * normal;

  // What the formulas take as the pixel's distance along its own normal.
  double facing = distance + (detector.solid_angle == BB_SOLID_ANGLE_AT_DEPTH ? depth : 0);
  if (detector.curvature == BB_SPHERICAL) {
    const double alpha = position.dot(fast) / distance;
    const double beta = position.dot(slow) / distance;
    position = distance * (std::cos(alpha) * (std::cos(beta) * normal + std::sin(beta) * slow) +
                           std::sin(alpha) * fast);
    facing = distance * std::cos(alpha);
  } else if (detector.curvature == BB_TURNED_BEAM) {
    const double radius = detector.curvature_radius_m;
    position = rotation(fast, position.z() / radius) * rotation(slow, position.y() / radius) *
               (radius * as_vector(detector.curvature_beam));
  }

  const double length = position.norm();
  // The position is a sum of vectors that may be far longer than it is.
  const double parts = origin.norm() + x + y + depth;
  Ray ray;
  ray.direction = position / length;
  ray.direction_error = 4 * rounding.index_epsilon * (2 + parts / length);

  const double point_angle = 1 / (length * length);
  ray.solid_angle =
      detector.solid_angle == BB_SOLID_ANGLE_POINT
          ? Estimate::within(point_angle, point_angle * ray.direction_error)
          : edge * edge * point_angle * Estimate::within(facing / length, 2 * ray.direction_error);
  const double cos_incidence = detector.curvature == BB_SPHERICAL ? 1 : ray.direction.dot(normal);
  ray.absorbed = absorbed_fraction(detector, point.layer, cos_incidence, ray.direction_error);
  return ray;
}

Estimate polarisation(const bb_beam& beam, const bb_source& source, const Ray& ray,
                      const Rounding& rounding) {
  if (beam.apply_polarisation == 0) return Estimate::exact(1);
  const Vector3d incident = as_vector(source.direction);
  const Vector3d magnetic = as_vector(beam.polar_axis).cross(incident).normalized();
  const Vector3d electric = incident.cross(magnetic);
  const auto part_along = [&](const Vector3d& axis) {
    const double cosine = ray.direction.dot(axis);
    return cosine * cosine;
  };
  const double factor = (1 + part_along(incident) -
                         beam.kahn_factor * (part_along(electric) - part_along(magnetic))) /
                        2;
  // The error is absolute, since the terms cancel along the electric vector.
  return Estimate::within(factor, 2 * rounding.term_epsilon + ray.direction_error);
}

}  // namespace braggbench::reference
