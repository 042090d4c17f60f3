#include "reference/experiment.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Geometry>

namespace braggbench::reference {
namespace {

// Where a sample point lies, and what the formulas take as its distance along its own normal.
struct Place {
  Vector3d position_m;
  double facing_m;
};

// Wraps the plane round the sample, so that distances along it become arcs.
Place on_sphere(const bb_panel& panel, const Vector3d& in_plane_m) {
  const Vector3d fast = as_vector(panel.fast);
  const Vector3d slow = as_vector(panel.slow);
  const Vector3d normal = as_vector(panel.normal);
  const double distance_m = as_vector(panel.origin_m).dot(normal);
  const double alpha = in_plane_m.dot(fast) / distance_m;
  const double beta = in_plane_m.dot(slow) / distance_m;
  return {distance_m * (std::cos(alpha) * (std::cos(beta) * normal + std::sin(beta) * slow) +
                        std::sin(alpha) * fast),
          distance_m * std::cos(alpha)};
}

// The curved detector of nanoBragg.c, which turns the beam by the point's y and z in the
// laboratory.
Vector3d along_turned_beam(const bb_detector& detector, const bb_panel& panel,
                           const Vector3d& in_plane_m) {
  const double radius_m = detector.curvature_radius_m;
  return rotation(as_vector(panel.fast), in_plane_m.z() / radius_m) *
         rotation(as_vector(panel.slow), in_plane_m.y() / radius_m) *
         (radius_m * as_vector(detector.curvature_beam));
}

// Omega = pixel area x cos(incidence) / r^2, or only 1 / r^2 for a point.
Estimate solid_angle(const bb_detector& detector, double edge_m, const Place& place,
                     double direction_error) {
  const double length_m = place.position_m.norm();
  const double point_angle = 1 / (length_m * length_m);
  if (detector.solid_angle == BB_SOLID_ANGLE_POINT)
    return Estimate::within(point_angle, point_angle * direction_error);
  return edge_m * edge_m * point_angle *
         Estimate::within(place.facing_m / length_m, 2 * direction_error);
}

// By the Beer-Lambert law, layer t takes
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

Ray trace(const bb_detector& detector, const Pixel& pixel, const SamplePoint& point,
          const Rounding& rounding) {
  const bb_panel& panel = *pixel.panel;
  const Vector3d origin_m = as_vector(panel.origin_m);
  const Vector3d normal = as_vector(panel.normal);
  const double x_m = panel.pixel_size_m * (pixel.fast + (point.u + 0.5) / detector.oversample);
  const double y_m = panel.pixel_size_m * (pixel.slow + (point.v + 0.5) / detector.oversample);
  const double depth_m = (point.layer + detector.layer_depth_fraction) * detector.layer_thickness_m;

  Place place{
      origin_m + x_m * as_vector(panel.fast) + y_m * as_vector(panel.slow) + depth_m * normal,
      origin_m.dot(normal) + (detector.solid_angle == BB_SOLID_ANGLE_AT_DEPTH ? depth_m : 0)};
  if (detector.curvature == BB_SPHERICAL) place = on_sphere(panel, place.position_m);
  if (detector.curvature == BB_TURNED_BEAM)
    place.position_m = along_turned_beam(detector, panel, place.position_m);

  const double length_m = place.position_m.norm();
  const Vector3d direction = place.position_m / length_m;
  // The position is a sum of vectors that may be far longer than it is.
  const double parts_m = origin_m.norm() + x_m + y_m + depth_m;
  const double error = 4 * rounding.index_epsilon * (2 + parts_m / length_m);
  const double cos_incidence = detector.curvature == BB_SPHERICAL ? 1 : direction.dot(normal);
  return {direction, error, solid_angle(detector, panel.pixel_size_m, place, error),
          absorbed_fraction(detector, point.layer, cos_incidence, error)};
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
