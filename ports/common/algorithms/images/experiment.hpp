// From a pixel to a scattered ray: direction, solid angle, absorption and polarisation.
#pragma once

#include <cstdint>

#include "model/experiment.h"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

struct Pixel {
  std::uint32_t panel;
  std::uint32_t fast;
  std::uint32_t slow;
};

BB_INLINE bool is_on_panel(const bb_detector& detector, Pixel pixel) {
  const bb_panel& panel = detector.panels[pixel.panel];
  return pixel.fast < panel.fast_count && pixel.slow < panel.slow_count;
}

BB_INLINE std::uint64_t element_of(const bb_detector& detector, Pixel pixel) {
  const bb_panel& panel = detector.panels[pixel.panel];
  return panel.first_pixel + std::uint64_t{pixel.slow} * panel.fast_count + pixel.fast;
}

BB_INLINE bool is_masked(const bb_detector& detector, std::uint64_t element) {
  return detector.mask != nullptr && detector.mask[element] == 0;
}

// A place within a pixel: its sensor layer and its sub-pixel (u fast, v slow).
struct SamplePoint {
  std::uint32_t layer;
  std::uint32_t v;
  std::uint32_t u;
};

template <class Visit>
BB_INLINE void for_each_sample_point(const bb_detector& detector, const Visit& visit) {
  for (std::uint32_t layer = 0; layer < detector.layer_count; ++layer) {
    for (std::uint32_t v = 0; v < detector.oversample; ++v) {
      for (std::uint32_t u = 0; u < detector.oversample; ++u) visit(SamplePoint{layer, v, u});
    }
  }
}

struct Ray {
  Vec3 direction;      // d
  double solid_angle;  // Omega
  double absorbed;     // C
};

// The sample point on the panel's front face. `fast` and `slow` number the pixel.
BB_INLINE Vec3 surface_point_m(const bb_detector& detector, const bb_panel& panel, double fast,
                               double slow, SamplePoint point) {
  const double step = 1.0 / detector.oversample;
  return as_vec3(panel.origin_m) +
         (panel.pixel_size_m * (slow + (point.v + 0.5) * step)) * as_vec3(panel.slow) +
         (panel.pixel_size_m * (fast + (point.u + 0.5) * step)) * as_vec3(panel.fast);
}

// Omega = a^2 facing / |p|^3, or 1 / |p|^2 for point pixels.
BB_INLINE Ray ray_through(const bb_detector& detector, const bb_panel& panel, Vec3 position_m,
                          double facing_m) {
  const double inverse = inverse_sqrt(dot(position_m, position_m));
  const double area = panel.pixel_size_m * panel.pixel_size_m * facing_m * inverse;
  return {inverse * position_m,
          (detector.solid_angle == BB_SOLID_ANGLE_POINT ? 1 : area) * inverse * inverse, 1};
}

BB_INLINE double panel_distance_m(const bb_panel& panel) {
  return dot(as_vec3(panel.origin_m), as_vec3(panel.normal));
}

BB_INLINE bool is_flat_and_thin(const bb_detector& detector) {
  return detector.curvature == BB_FLAT && detector.layer_thickness_m == 0;
}

BB_INLINE Ray trace_flat_and_thin(const bb_detector& detector, const bb_panel& panel, double fast,
                                  double slow, SamplePoint point) {
  return ray_through(detector, panel, surface_point_m(detector, panel, fast, slow, point),
                     panel_distance_m(panel));
}

// kFlat promises a detector without curvature.
template <bool kFlat>
BB_INLINE Ray trace(const bb_detector& detector, const bb_panel& panel, double fast, double slow,
                    SamplePoint point) {
  const Vec3 f = as_vec3(panel.fast);
  const Vec3 s = as_vec3(panel.slow);
  const Vec3 o = as_vec3(panel.normal);
  const double distance = panel_distance_m(panel);
  const double depth = (point.layer + detector.layer_depth_fraction) * detector.layer_thickness_m;
  Vec3 p = surface_point_m(detector, panel, fast, slow, point) + depth * o;
  double facing = detector.solid_angle == BB_SOLID_ANGLE_AT_DEPTH ? distance + depth : distance;

  if (!kFlat && detector.curvature == BB_SPHERICAL) {
    const double alpha = dot(p, f) / distance;
    const double beta = dot(p, s) / distance;
    facing = distance * ::cos(alpha);
    p = facing * (::cos(beta) * o + ::sin(beta) * s) + (distance * ::sin(alpha)) * f;
  } else if (!kFlat && detector.curvature == BB_TURNED_BEAM) {
    const double radius = detector.curvature_radius_m;
    p = rotate(rotate(radius * as_vec3(detector.curvature_beam), s, p.y / radius), f, p.z / radius);
  }

  Ray ray = ray_through(detector, panel, p, facing);
  if (detector.layer_thickness_m > 0) {
    const double cos_incidence = detector.curvature == BB_SPHERICAL ? 1 : dot(ray.direction, o);
    const double path =
        detector.layer_thickness_m / (detector.attenuation_length_m * cos_incidence);
    ray.absorbed = -::exp(-(point.layer * path)) * ::expm1(-path);
  }
  return ray;
}

BB_RARE Ray trace(const bb_detector& detector, const bb_panel& panel, double fast, double slow,
                  SamplePoint point) {
  return trace<false>(detector, panel, fast, slow, point);
}

BB_INLINE Ray trace(const bb_detector& detector, Pixel pixel, SamplePoint point) {
  return trace(detector, detector.panels[pixel.panel], pixel.fast, pixel.slow, point);
}

// Pixels of one panel, one in each lane. They may lie past its edge.
template <class Lanes>
struct PixelGroup {
  bb_panel panel;
  PerLane<Lanes> fast;
  PerLane<Lanes> slow;
};

// Calls use(lane, ray) for each pixel of the group. kPlain promises a flat, thin detector.
template <bool kPlain, class Lanes, class Use>
BB_INLINE void trace_group(const bb_detector& detector, const PixelGroup<Lanes>& group,
                           SamplePoint point, const Use& use) {
  if (kPlain || is_flat_and_thin(detector)) {
    Lanes::each([&](int lane) {
      use(lane,
          trace_flat_and_thin(detector, group.panel, group.fast[lane], group.slow[lane], point));
    });
  } else {
    each_in_turn<Lanes>([&](int lane) {
      use(lane, trace(detector, group.panel, group.fast[lane], group.slow[lane], point));
    });
  }
}

// P = [1 + (d.k)^2 - K ((d.e)^2 - (d.m)^2)] / 2 for one direction of travel k. Since k, e and m
// are orthonormal, this is 1 - (1 + K) (d.e)^2 / 2 - (1 - K) (d.m)^2 / 2.
class Polarisation {
 public:
  // P = 1
  Polarisation() = default;

  BB_INLINE Polarisation(const bb_beam& beam, Vec3 incident) {
    if (beam.apply_polarisation == 0) return;
    Vec3 magnetic = cross(as_vec3(beam.polar_axis), incident);
    double kahn = beam.kahn_factor;
    if (dot(magnetic, magnetic) == 0) {
      // An axis along the beam prefers no plane: any pair of perpendiculars serves.
      magnetic = cross(::fabs(incident.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}, incident);
      kahn = 0;
    }
    magnetic = (1 / length(magnetic)) * magnetic;
    electric_ = ::sqrt((1 + kahn) / 2) * cross(incident, magnetic);
    magnetic_ = ::sqrt((1 - kahn) / 2) * magnetic;
  }

  BB_INLINE double operator()(Vec3 direction) const {
    const double electric = dot(direction, electric_);
    const double magnetic = dot(direction, magnetic_);
    return ::fabs(1 - electric * electric - magnetic * magnetic);  // rounding may pass 0
  }

 private:
  Vec3 electric_{};
  Vec3 magnetic_{};
};

}  // namespace braggbench::ports
