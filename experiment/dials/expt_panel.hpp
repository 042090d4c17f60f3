// The panels of a DIALS experiment: from rays to pixels, and back.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/geometry.hpp"

namespace braggbench::expt {

using Eigen::Vector2d;

// Columns from x0 up to x1, and rows from y0 up to y1.
struct Rectangle {
  std::uint32_t x0 = 0;
  std::uint32_t y0 = 0;
  std::uint32_t x1 = 0;
  std::uint32_t y1 = 0;

  bool operator==(const Rectangle&) const = default;
};

// A panel's dx and dy maps: how far from its ideal place each pixel records, in pixels.
struct Distortion {
  std::uint32_t fast_count = 0;
  std::uint32_t slow_count = 0;
  std::vector<Vector2d> offsets_px;  // row by row
  double largest_px = 0;             // of any dx or dy
};

struct Panel {
  // In the laboratory; the two axes are unit vectors at a right angle.
  Vector3d origin_mm;
  Vector3d fast;
  Vector3d slow;
  Vector2d pixel_mm;
  std::uint32_t fast_count = 0;
  std::uint32_t slow_count = 0;

  double thickness_mm = 0;
  double mu_per_mm = 0;
  bool has_parallax = false;
  std::shared_ptr<const Distortion> distortion;  // if it has one

  std::array<double, 2> trusted_range{};  // of the stored values, with both ends
  std::vector<Rectangle> masked;          // within the panel
  double gain = 1;
  double pedestal = 0;
  std::array<std::uint32_t, 2> stored_at{};  // its column and row, if a file has one image for all
  std::string name = {};                     // in NXmx, the path of its module

  // The share of the photons along `ray` that the sensor absorbs; 1 if its depth is not known.
  [[nodiscard]] double efficiency(const Vector3d& ray) const;
  // How far along the panel the mean photon travels before it is absorbed.
  [[nodiscard]] Vector2d parallax_mm(const Vector3d& ray) const;
  // The distortion at the pixel nearest to a point.
  [[nodiscard]] Vector2d offset_px(const Vector2d& point_px) const;
  // Where a ray meets its plane, from its origin along its axes.
  [[nodiscard]] Vector2d entry_mm(const Vector3d& ray,
                                  const Vector3d& from_mm = Vector3d::Zero()) const;
  // Where a ray that enters at that place is recorded, with the parallax and the distortion.
  [[nodiscard]] Vector2d recorded_px(const Vector2d& entry_mm, const Vector3d& ray) const;
  // The unit ray that is recorded at a point. As in DIALS, it undoes the distortion and the
  // parallax to first order.
  [[nodiscard]] Vector3d ray_to(const Vector2d& point_px) const;
  // Of all the unit rays that it records, the one at the largest angle to the beam.
  [[nodiscard]] Vector3d widest_ray(const Vector3d& beam) const;
};

struct Hit {
  std::uint32_t panel = 0;
  Vector2d point_px;  // with the parallax and the distortion
};

class Detector {
 public:
  // No panel's plane may hold the sample.
  explicit Detector(std::vector<Panel> panels);

  [[nodiscard]] const std::vector<Panel>& panels() const { return panels_; }
  // On the first panel that the ray meets.
  [[nodiscard]] std::optional<Hit> hit_by(const Vector3d& ray) const;

 private:
  std::vector<Panel> panels_;
  std::vector<Matrix3d> projections_;  // the inverse of [fast slow origin]
};

}  // namespace braggbench::expt
