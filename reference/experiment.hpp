// From a pixel to a scattered ray: direction, solid angle, absorption and polarisation.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/experiment.h"
#include "reference/estimate.hpp"

namespace braggbench::reference {

using Eigen::Matrix3d;
using Eigen::Vector3d;

inline Vector3d as_vector(const double* xyz) { return Vector3d(xyz); }
inline Matrix3d as_matrix(const double* by_rows) { return Matrix3d(by_rows).transpose(); }

// R(u, t) v = v cos t + (u x v) sin t + u (u.v) (1 - cos t)
Matrix3d rotation(const Vector3d& unit_axis, double angle_rad);

inline std::span<const bb_source> sources(const bb_beam& beam) {
  return {beam.sources, beam.source_count};
}

struct Pixel {
  const bb_panel* panel = nullptr;
  std::uint32_t fast = 0;
  std::uint32_t slow = 0;
};

Pixel locate(const bb_detector& detector, std::uint64_t element);

inline bool is_masked(const bb_detector& detector, std::uint64_t element) {
  return detector.mask != nullptr && detector.mask[element] == 0;
}

// A place within a pixel: its sensor layer and its sub-pixel (u fast, v slow).
struct SamplePoint {
  std::uint32_t layer = 0;
  std::uint32_t v = 0;
  std::uint32_t u = 0;
};

// All of them, in the order layer, v, u.
std::vector<SamplePoint> sample_points(const bb_detector& detector);

struct Ray {
  Vector3d direction;          // d
  double direction_error = 0;  // bounds the rounding of d - k for any source
  Estimate solid_angle;        // Omega, in sr, or in m^-2 for BB_SOLID_ANGLE_POINT
  Estimate absorbed;           // C
};

Ray trace(const bb_detector& detector, const Pixel& pixel, const SamplePoint& point,
          const Rounding& rounding);

// P = [1 + (d.k)^2 - K ((d.e)^2 - (d.m)^2)] / 2, with m = unit(polar axis x k) and e = k x m.
// Kahn et al., J. Appl. Cryst. 15, 330 (1982).
Estimate polarisation(const bb_beam& beam, const bb_source& source, const Ray& ray,
                      const Rounding& rounding);

}  // namespace braggbench::reference
