#include "reference/reciprocal_map.hpp"

#include <cmath>

#include <Eigen/Geometry>

#include "reference/frames.hpp"

namespace braggbench::reference {
namespace {

using Eigen::Array3d;
using Eigen::Array3i;
using Eigen::Vector3d;

struct RecordedRay {
  Vector3d direction;  // u
  double error;        // of u - s0 / |s0|, in units of epsilon
};

// A photon is absorbed, on average, L = 1/mu - (T + 1/mu) exp(-mu T) further along its ray, where T
// is the ray's length within the sensor. As in DIALS, that shift is taken off once.
RecordedRay ray_recorded_at(const FramePanel& panel, const bb_sensor& sensor, GridPoint pixel) {
  Vector3d place_mm = panel.place_mm(pixel.centre());
  double parts_mm = Vector3d(panel.origin_mm).norm() + panel.step_mm(pixel.centre()).norm();
  if (const double mu = sensor.attenuation_per_mm; mu > 0 && sensor.thickness_mm > 0) {
    const Vector3d u = place_mm.normalized();
    const Vector3d normal =
        Vector3d(panel.fast_step_mm).cross(Vector3d(panel.slow_step_mm)).normalized();
    const double path_mm = sensor.thickness_mm / std::abs(u.dot(normal));
    const double travel_mm = -std::expm1(-mu * path_mm) / mu - path_mm * std::exp(-mu * path_mm);
    place_mm -= panel.step_mm(panel.in_pixels(travel_mm * u));
    parts_mm += path_mm;
  }
  return {place_mm.normalized(), 8 * (2 + parts_mm / place_mm.norm())};
}

// In the order of a frame's pixels.
std::vector<RecordedRay> recorded_rays(const bb_reciprocal_map& problem) {
  std::vector<RecordedRay> rays;
  for (std::uint32_t number = 0; number < problem.frames->panel_count; ++number) {
    const FramePanel panel = panel_of(*problem.frames, number);
    for (int y = 0; y < panel.height(); ++y) {
      for (int x = 0; x < panel.width(); ++x)
        rays.push_back(ray_recorded_at(panel, problem.sensors[number], {y, x}));
    }
  }
  return rays;
}

Array3i rounded_down(const Array3d& place) {
  const Array3i towards_zero = place.cast<int>();
  return towards_zero - (towards_zero.cast<double>() > place).cast<int>();
}

}  // namespace

ReciprocalMap::ReciprocalMap(const bb_reciprocal_map& problem, const Rounding& rounding)
    : size_(Eigen::Array<std::uint32_t, 3, 1>(problem.size).cast<int>()),
      first_(-(size_ / 2)),
      last_(first_ + size_ - 1),
      sums_(size_.prod()) {
  const bb_frames& frames = *problem.frames;
  const double n = problem.voxels_per_index;
  const std::vector<RecordedRay> rays = recorded_rays(problem);
  for (std::uint32_t frame = 0; frame < frames.frame_count; ++frame) {
    const Eigen::Matrix3d cell_A = Eigen::Matrix3d(&problem.poses[frame].cell_A[0][0]).transpose();
    const Vector3d s0(problem.poses[frame].beam_per_A);
    const double wavenumber = s0.norm();
    const Array3d rounding_step = rounding.index_epsilon * n * wavenumber * cell_A.rowwise().norm();
    const FramePixels pixels = read_frame(frames, frame);
    for (std::uint32_t number = 0; number < frames.panel_count; ++number) {
      const FramePanel panel = panel_of(frames, number);
      const std::uint64_t end = panel.element({panel.height(), 0});
      for (std::uint64_t element = panel.first_pixel; element < end; ++element) {
        if (!panel.trusts(pixels[element])) continue;
        const Vector3d index = cell_A * (wavenumber * rays[element].direction - s0);
        add(pixels[element], n * index.array() + 0.5,
            rays[element].error * rounding_step + n * rounding.fraction_step);
      }
    }
  }
}

void ReciprocalMap::add(std::int32_t counts, const Array3d& place, const Array3d& error) {
  const Array3i own = rounded_down(place);
  if ((own >= first_).all() && (own <= last_).all()) {
    Sums& sums = sums_[number_of(own)];
    sums.counts += counts;
    ++sums.hits;
  }

  const Array3i least = rounded_down(place - error);
  const Array3i most = rounded_down(place + error);
  if ((least == most).all()) return;
  // On a boundary: its own voxel may lose the pixel, and each neighbour there may gain it.
  const Array3i from = least.max(first_);
  const Array3i to = most.min(last_);
  for (Array3i j = from; j.x() <= to.x(); ++j.x()) {
    for (j.y() = from.y(); j.y() <= to.y(); ++j.y()) {
      for (j.z() = from.z(); j.z() <= to.z(); ++j.z()) {
        Doubt& doubt = doubts_[number_of(j)];
        const std::int64_t sign = (j == own).all() ? -1 : 1;
        (sign < 0 ? doubt.down : doubt.up).hits += sign;
        (sign * counts < 0 ? doubt.down : doubt.up).counts += sign * counts;
      }
    }
  }
}

std::uint64_t ReciprocalMap::number_of(const Array3i& j) const {
  const Array3i stored = (j < 0).select(j + size_, j);
  return (stored.x() * size_.y() + stored.y()) * size_.z() + stored.z();
}

Estimate ReciprocalMap::operator()(std::uint64_t element) const {
  const auto member = element % 2 == 0 ? &Sums::counts : &Sums::hits;
  const std::int64_t sum = sums_[element / 2].*member;
  const auto found = doubts_.find(element / 2);
  if (found == doubts_.end()) return Estimate::exact(static_cast<double>(sum));
  return {static_cast<double>(sum), static_cast<double>(sum + found->second.down.*member),
          static_cast<double>(sum + found->second.up.*member), true};
}

std::vector<bb_voxel> ReciprocalMap::voxels() const {
  std::vector<bb_voxel> voxels;
  voxels.reserve(sums_.size());
  for (const Sums& sums : sums_)
    voxels.push_back({static_cast<double>(sums.counts), static_cast<double>(sums.hits)});
  return voxels;
}

}  // namespace braggbench::reference
