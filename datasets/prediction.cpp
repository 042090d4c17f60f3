#include "datasets/prediction.hpp"

#include <numbers>
#include <utility>

#include "datasets/hall_symbol.hpp"
#include "datasets/limits.hpp"

namespace braggbench::expt {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kMarginFrames = 30;
constexpr double kRockingSigmas = 3;
// Tails are followed from beyond the margin for reflections down to this |zeta|.
constexpr double kLeastZeta = 0.05;

// The numbers l with |start + l step|^2 <= squared_radius. If there are none, first > second.
std::pair<double, double> chord(const Vector3d& start, const Vector3d& step,
                                double squared_radius) {
  const double middle = -start.dot(step) / step.squaredNorm();
  const double squared_half =
      (squared_radius - (start + middle * step).squaredNorm()) / step.squaredNorm();
  if (squared_half < 0) return {1, 0};
  return {middle - std::sqrt(squared_half), middle + std::sqrt(squared_half)};
}

// Visits every index but 0 whose r is within `reach`, and that a move by `slack` could bring onto
// the Ewald sphere while |r| stays: ||r + s0|^2 - |s0|^2| <= 2 |s0| slack. Each row of the lattice
// crosses that shell in at most two stretches, so the work goes with the shell, not the sphere.
// `s0`, `reach` and `slack` are in 1 / angstrom.
template <class Visit>
void for_each_near_sphere(const Matrix3d& direct_A, const Vector3d& s0, double reach, double slack,
                          Visit visit) {
  const Matrix3d reciprocal = direct_A.inverse();
  const Eigen::Array3d most = (reach * direct_A.rowwise().norm()).array().floor();
  limits::require(most.maxCoeff(), limits::kPredictedIndex, "the largest index on the detector");
  const double half_shell = 2 * s0.norm() * slack * (1 + 1e-6);
  const double volume = std::numbers::pi * reach * reach * std::min(2 * slack, 4 * reach / 3);
  limits::require(volume * std::abs(direct_A.determinant()), limits::kPredictions,
                  "reflections to predict");

  const Vector3d step = reciprocal.col(2);
  for (int h = -static_cast<int>(most[0]); h <= most[0]; ++h) {
    for (int k = -static_cast<int>(most[1]); k <= most[1]; ++k) {
      const Vector3d row = h * reciprocal.col(0) + k * reciprocal.col(1);
      const auto within = chord(row, step, reach * reach);
      const auto outer = chord(row + s0, step, s0.squaredNorm() + half_shell);
      const auto inner = chord(row + s0, step, s0.squaredNorm() - half_shell);
      const double first = std::ceil(std::max(within.first, outer.first));
      const double last = std::min(within.second, outer.second);
      if (first > last) continue;
      for (int l = static_cast<int>(first); l <= last; ++l) {
        if (l > inner.first && l < inner.second)
          l = static_cast<int>(std::ceil(std::min(inner.second, last + 1)));
        const Miller index{h, k, l};
        if (l <= last && index != Miller{}) visit(index, Vector3d(row + l * step));
      }
    }
  }
}

// (1 - 2f) (1 - (u.p)^2) + f (1 + (u.s0)^2), with unit vectors.
double polarisation(const Beam& beam, const Vector3d& u) {
  const double f = beam.polarization_fraction;
  return (1 - 2 * f) * (1 - std::pow(u.dot(beam.polarization_normal), 2)) +
         f * (1 + std::pow(u.dot(beam.s0_per_A.normalized()), 2));
}

class Predictor {
 public:
  Predictor(const Experiment& experiment, double reach)
      : experiment_(experiment),
        s0_(experiment.beam.s0_per_A),
        reach_(reach),
        is_absent_(absence_rule(experiment.crystal.hall_symbol)) {}

  std::vector<Prediction> of_still() {
    const Crystal& crystal = experiment_.crystal;
    const double slack = 1 / crystal.domain_size_A + reach_ * std::abs(crystal.half_mosaicity_rad);
    for_each_near_sphere(crystal.direct_A, s0_, reach_, slack,
                         [this](const Miller& index, const Vector3d& r) { add_still(index, r); });
    return std::move(found_);
  }

  std::vector<Prediction> of_sweep() {
    const Scan& scan = *experiment_.scan;
    const double frames = static_cast<double>(experiment_.images.size());
    margin_ = std::max(kMarginFrames,
                       std::min(rocking_frames(kLeastZeta), kTurn / 2 / std::abs(scan.step_rad)));
    const Matrix3d to_middle = turn_about(scan.axis, scan.angle_rad(frames / 2));
    const double slack = reach_ * (frames / 2 + margin_) * std::abs(scan.step_rad);
    for_each_near_sphere(
        experiment_.crystal.direct_A * to_middle.transpose(), s0_, reach_, slack,
        [&](const Miller& index, const Vector3d& r) { add_crossings(index, r, frames / 2); });
    return std::move(found_);
  }

 private:
  // What stills and sweeps share. Nothing if the ray misses the detector or the index is absent.
  [[nodiscard]] std::optional<Prediction> trace(const Miller& index, const Vector3d& s1) const {
    const std::optional<Hit> hit = experiment_.detector->hit_by(s1);
    if (!hit || is_absent_(index)) return std::nullopt;
    Prediction prediction{index, *hit, s1, 1 / (s1 - s0_).norm()};
    prediction.lorentz_polarisation = 1 / polarisation(experiment_.beam, s1.normalized());
    prediction.efficiency = experiment_.detector->panels()[hit->panel].efficiency(s1);
    return prediction;
  }

  // r is turned the shortest way onto the Ewald sphere.
  void add_still(const Miller& index, const Vector3d& r) {
    const Crystal& crystal = experiment_.crystal;
    const Vector3d beam = s0_.normalized();
    const double sin_theta = r.norm() / (2 * s0_.norm());
    const double delta_psi = std::acos(sin_theta) - std::acos(-r.dot(beam) / r.norm());
    const double allowed = 1 / (r.norm() * crystal.domain_size_A) + crystal.half_mosaicity_rad / 2;
    if (!(std::abs(delta_psi) < allowed)) return;

    const Vector3d across = (r - r.dot(beam) * beam).normalized();
    const Vector3d on_sphere =
        r.norm() * (std::sqrt(1 - sin_theta * sin_theta) * across - sin_theta * beam);
    if (std::optional<Prediction> prediction = trace(index, s0_ + on_sphere)) {
      prediction->delta_psi_rad = delta_psi;
      found_.push_back(*prediction);
    }
  }

  // r, given at the moment z, is on the sphere after a turn by phi if a cos phi + b sin phi = c.
  void add_crossings(const Miller& index, const Vector3d& r, double z) {
    const Scan& scan = *experiment_.scan;
    const Vector3d along = r.dot(scan.axis) * scan.axis;
    const Vector3d across = r - along;
    const Vector3d ahead = scan.axis.cross(r);
    const double a = across.dot(s0_);
    const double b = ahead.dot(s0_);
    const double c = -r.squaredNorm() / 2 - along.dot(s0_);
    const double amplitude = std::sqrt(a * a + b * b);
    if (!(std::abs(c) < amplitude)) return;

    const double frames_per_turn = kTurn / std::abs(scan.step_rad);
    const double end = static_cast<double>(experiment_.images.size()) + margin_;
    const double nearest = std::atan2(b, a);
    const double apart = std::acos(c / amplitude);
    for (const double phi : {nearest - apart, nearest + apart}) {
      double when = z + phi / scan.step_rad;
      when -= frames_per_turn * std::floor((when + margin_) / frames_per_turn);
      if (when >= end) continue;
      const std::optional<Prediction> prediction =
          trace(index, s0_ + along + std::cos(phi) * across + std::sin(phi) * ahead);
      for (int turn = 0; prediction && when + turn * frames_per_turn < end; ++turn)
        add_crossing(*prediction, when + turn * frames_per_turn);
    }
  }

  void add_crossing(Prediction prediction, double z) {
    const Scan& scan = *experiment_.scan;
    const Vector3d& s1 = prediction.s1_per_A;
    const double frames = static_cast<double>(experiment_.images.size());
    prediction.z = z;
    prediction.zeta = scan.axis.dot(s1.cross(s0_).normalized());
    prediction.is_entering = s1.dot(s0_.cross(scan.axis)) < 0;
    prediction.lorentz_polarisation *=
        std::abs(s1.normalized().dot(scan.axis.cross(s0_.normalized())));

    const double half_width = rocking_frames(prediction.zeta);
    const double first = std::clamp(std::floor(z - half_width), 0.0, frames);
    const double end = std::clamp(std::ceil(z + half_width), 0.0, frames);
    if (first == end && (z < -kMarginFrames || z >= frames + kMarginFrames)) return;
    prediction.first_frame = static_cast<std::uint32_t>(first);
    prediction.end_frame = static_cast<std::uint32_t>(end);
    prediction.partiality = recorded_fraction(scan, prediction.zeta, z, first, end);
    found_.push_back(prediction);
    limits::require(static_cast<double>(found_.size()), limits::kPredictions, "reflections");
  }

  // W = 3 sigma_m / (|zeta| dphi)
  [[nodiscard]] double rocking_frames(double zeta) const {
    const Scan& scan = *experiment_.scan;
    return kRockingSigmas * scan.sigma_m_rad / std::abs(zeta * scan.step_rad);
  }

  const Experiment& experiment_;
  Vector3d s0_;
  double reach_;  // the largest |r|; like s0, in 1 / angstrom
  std::function<bool(const Miller&)> is_absent_;
  double margin_ = 0;  // in frames, on each side of a sweep
  std::vector<Prediction> found_;
};

}  // namespace

std::vector<Prediction> predict(const Experiment& experiment, std::optional<double> dmin_A) {
  Predictor predictor(experiment, std::min(reach_per_A(experiment), 1 / dmin_A.value_or(1e-9)));
  return experiment.scan ? predictor.of_sweep() : predictor.of_still();
}

// A Gaussian in phi, of width sigma_m / |zeta|.
double recorded_fraction(const Scan& scan, double zeta, double z, double z0, double z1) {
  const double k = std::abs(zeta * scan.step_rad) / (std::numbers::sqrt2 * scan.sigma_m_rad);
  return (std::erf(k * (z1 - z)) - std::erf(k * (z0 - z))) / 2;
}

double reach_per_A(const Experiment& experiment) {
  const Vector3d& s0 = experiment.beam.s0_per_A;
  double reach = 0;
  for (const Panel& panel : experiment.detector->panels()) {
    for (const double x : {0U, panel.fast_count}) {
      for (const double y : {0U, panel.slow_count})
        reach = std::max(reach, (s0.norm() * panel.ray_to({x, y}) - s0).norm());
    }
  }
  return reach;
}

Vector3d fractional_index(const Experiment& experiment, std::uint32_t panel,
                          const Vector2d& point_px, double z) {
  const Vector3d& s0 = experiment.beam.s0_per_A;
  Vector3d q = s0.norm() * experiment.detector->panels()[panel].ray_to(point_px) - s0;
  if (experiment.scan) q = turn_about(experiment.scan->axis, -experiment.scan->angle_rad(z)) * q;
  return experiment.crystal.direct_A * q;
}

}  // namespace braggbench::expt
