#include "experiment/refinement/sightings.hpp"

#include "experiment/dials/prediction.hpp"

namespace braggbench::expt {
namespace {

// r is on the sphere after a turn by phi if a cos phi + b sin phi = c. This takes the nearer of the
// two solutions, or the closest approach if there is none.
TurnOntoSphere turn_about_axis(const Vector3d& s0, const Vector3d& r, const Vector3d& axis) {
  const Vector3d along = r.dot(axis) * axis;
  const Vector3d across = r - along;
  const Vector3d ahead = axis.cross(r);
  const double a = across.dot(s0);
  const double b = ahead.dot(s0);
  const double c = -r.squaredNorm() / 2 - along.dot(s0);
  const double nearest = std::atan2(b, a);
  const double apart = std::acos(std::clamp(c / std::hypot(a, b), -1.0, 1.0));
  const double phi = nearest - std::copysign(apart, nearest);
  return {phi, s0 + along + std::cos(phi) * across + std::sin(phi) * ahead};
}

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

Sighting::Sighting(const Experiment& experiment, const Spot& spot)
    : panel(&experiment.detector->panels().at(spot.panel)), point_px(spot.point_px) {
  const Pose pose = experiment.pose_at(spot.z);
  s0_per_A = pose.s0_per_A;
  axis = pose.axis;
  to_crystal = experiment.scan ? pose.direct_A : Matrix3d::Identity();
  spot_per_A = to_crystal * (s0_per_A.norm() * panel->ray_to(point_px) - s0_per_A);
}

Foreseen foresee(const Sighting& sighting, const Vector3d& node_per_A, const Motion& motion,
                 const Vector3d& s0_per_A) {
  const Vector3d r = sighting.to_crystal.transpose() * node_per_A;
  const bool is_still = sighting.axis.isZero(0);
  const auto [turn_rad, s1] =
      is_still ? turn_onto_sphere(s0_per_A, r) : turn_about_axis(s0_per_A, r, sighting.axis);
  // Moving a panel is like moving the sample and the ray the other way.
  const Vector3d ray = motion.linear().transpose() * s1;
  const Vector3d sample_mm = motion.linear().transpose() * -motion.translation();
  const Vector2d point_px =
      sighting.panel->recorded_px(sighting.panel->entry_mm(ray, sample_mm), ray);
  // Beyond about 5 angstrom, a still's delta psi spreads by its mosaicity, and within, as d.
  constexpr double kCrossoverPerA = 0.2;
  const double weight =
      is_still ? std::sqrt(r.squaredNorm() / (r.squaredNorm() + kCrossoverPerA * kCrossoverPerA))
               : 1;
  const Vector2d miss_px = point_px - sighting.point_px;
  return {s1, point_px, turn_rad, {miss_px.x(), miss_px.y(), weight * turn_rad}};
}

// The median distance of a normal distribution is 1.177 sigma in a plane, and 0.674 on a line.
Scatter::Scatter(std::span<const Vector3d> misses) {
  constexpr double kLeastPx = 0.05;
  constexpr double kLeastRad = 1e-5;
  std::vector<double> distances_px;
  std::vector<double> turns_rad;
  for (const Vector3d& miss : misses) {
    distances_px.push_back(miss.head<2>().norm());
    turns_rad.push_back(std::abs(miss.z()));
  }
  const double sigma_px = std::max(median_of(distances_px) / 1.177, kLeastPx);
  sigmas = {sigma_px, sigma_px, std::max(median_of(turns_rad) / 0.674, kLeastRad)};
}

bool Scatter::admits(const Vector3d& miss, double most_sigmas) const {
  return miss.head<2>().norm() < most_sigmas * sigmas.x() &&
         std::abs(miss.z()) < 2 * most_sigmas * sigmas.z();
}

Matrix3d CrystalMoves::moved_A(const Eigen::Ref<const Eigen::VectorXd>& moves) const {
  Matrix3d stretch = Matrix3d::Identity();
  for (int n = 3; n < count(); ++n) stretch += moves[n] * strains_[n - 3];
  return direct_A_ * stretch * turn_by(moves.head<3>()).transpose();
}

}  // namespace braggbench::expt
