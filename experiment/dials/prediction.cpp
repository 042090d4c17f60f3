#include "experiment/dials/prediction.hpp"

#include <numbers>
#include <utility>

#include "experiment/structure/hall_symbol.hpp"
#include "support/limits.hpp"

namespace braggbench::expt {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kMarginFrames = 30;
constexpr double kRockingSigmas = 3;
// Tails are followed from beyond the margin for reflections down to this |zeta|.
constexpr double kLeastZeta = 0.05;
// A model that varies is sampled every 0.25 degrees, and searched 5 degrees at a time. An index
// that enters and leaves the sphere between two samples only grazes it, and is not predicted.
constexpr double kSampleRad = kTurn / 1440;
constexpr int kSamplesInBlock = 20;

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
double polarisation(const Beam& beam, const Vector3d& s0, const Vector3d& u) {
  if (!beam.is_x_ray) return 1;
  const double f = beam.polarization_fraction;
  return (1 - 2 * f) * (1 - std::pow(u.dot(beam.polarization_normal), 2)) +
         f * (1 + std::pow(u.dot(s0.normalized()), 2));
}

// Where the reciprocal lattice and the Ewald sphere are at the moment z.
struct Moment {
  Moment(const Experiment& experiment, double when)
      : z(when), pose(experiment.pose_at(when)), reciprocal(pose.direct_A.inverse()) {}

  // |r + s0|^2 - |s0|^2, which is negative inside the sphere.
  [[nodiscard]] double excess(const Vector3d& index) const {
    const Vector3d r = reciprocal * index;
    return r.dot(r + 2 * pose.s0_per_A);
  }

  double z;
  Pose pose;
  Matrix3d reciprocal;
};

// The moment at which an index is on the sphere, between two at which it is on opposite sides.
// This is the Illinois form of the rule of false position.
Moment crossing_between(const Experiment& experiment, const Vector3d& index, const Moment& from,
                        const Moment& to) {
  constexpr int kMostSteps = 60;
  constexpr double kCloseRad = 1e-11;
  double other_z = from.z;
  double other = from.excess(index);
  Moment latest = to;
  double excess = to.excess(index);
  for (int step = 0; step < kMostSteps; ++step) {
    const double move = excess * (other_z - latest.z) / (excess - other);
    if (!(std::abs(move * experiment.scan->step_rad) > kCloseRad)) break;
    const Moment next(experiment, latest.z + move);
    const double next_excess = next.excess(index);
    if ((next_excess < 0) == (excess < 0)) {
      other /= 2;
    } else {
      other_z = latest.z;
      other = excess;
    }
    latest = next;
    excess = next_excess;
  }
  return latest;
}

// W = 3 sigma_m / (|zeta| dphi)
double rocking_frames(const Scan& scan, double sigma_m_rad, double zeta) {
  return kRockingSigmas * sigma_m_rad / std::abs(zeta * scan.step_rad);
}

class Predictor {
 public:
  Predictor(const Experiment& experiment, double reach)
      : experiment_(experiment),
        s0_(experiment.beam.s0_per_A),
        reach_(reach),
        valid_ranges_(experiment.valid_ranges()),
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
    const double sigma_m_rad = std::max(scan.sigma_m_rad_at(0), scan.sigma_m_rad_at(frames));
    margin_ = std::max(kMarginFrames, std::min(rocking_frames(scan, sigma_m_rad, kLeastZeta),
                                               kTurn / 2 / std::abs(scan.step_rad)));
    if (!scan.points.empty()) {
      add_varying_crossings(-margin_, frames + margin_);
      return std::move(found_);
    }
    const Matrix3d to_middle = turn_about(scan.axis, scan.angle_rad(frames / 2));
    const double slack = reach_ * (frames / 2 + margin_) * std::abs(scan.step_rad);
    for_each_near_sphere(
        experiment_.crystal.direct_A * to_middle.transpose(), s0_, reach_, slack,
        [&](const Miller& index, const Vector3d& r) { add_crossings(index, r, frames / 2); });
    return std::move(found_);
  }

 private:
  // What stills and sweeps share. Nothing if the ray misses the detector or the index is absent.
  [[nodiscard]] std::optional<Prediction> trace(const Miller& index, const Vector3d& s0,
                                                const Vector3d& s1) const {
    const std::optional<Hit> hit = experiment_.detector->hit_by(s1);
    if (!hit || is_absent_(index)) return std::nullopt;
    Prediction prediction{index, *hit, s1, 1 / (s1 - s0).norm()};
    prediction.lorentz_polarisation = 1 / polarisation(experiment_.beam, s0, s1.normalized());
    prediction.efficiency = experiment_.detector->panels()[hit->panel].efficiency(s1);
    return prediction;
  }

  void add_still(const Miller& index, const Vector3d& r) {
    const Crystal& crystal = experiment_.crystal;
    const TurnOntoSphere turn = turn_onto_sphere(s0_, r);
    const double allowed = 1 / (r.norm() * crystal.domain_size_A) + crystal.half_mosaicity_rad / 2;
    if (!(std::abs(turn.delta_psi_rad) < allowed)) return;
    if (std::optional<Prediction> prediction = trace(index, s0_, turn.s1_per_A)) {
      prediction->delta_psi_rad = turn.delta_psi_rad;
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
          trace(index, s0_, s0_ + along + std::cos(phi) * across + std::sin(phi) * ahead);
      for (int turn = 0; prediction && when + turn * frames_per_turn < end; ++turn)
        add_crossing(*prediction, when + turn * frames_per_turn, s0_, scan.axis);
    }
  }

  void add_varying_crossings(double first_z, double last_z) {
    const double span_rad = (last_z - first_z) * std::abs(experiment_.scan->step_rad);
    limits::require(span_rad / kTurn, limits::kVaryingTurns, "turns of a scan-varying sweep");
    const int blocks = static_cast<int>(std::ceil(span_rad / (kSampleRad * kSamplesInBlock)));
    const double spacing = (last_z - first_z) / (blocks * kSamplesInBlock);
    for (int block = 0; block < blocks; ++block) {
      std::vector<Moment> samples;
      samples.reserve(kSamplesInBlock + 1);
      for (int n = 0; n <= kSamplesInBlock; ++n)
        samples.emplace_back(experiment_, first_z + (block * kSamplesInBlock + n) * spacing);
      add_crossings_among(samples);
    }
  }

  void add_crossings_among(const std::vector<Moment>& samples) {
    // From the middle, no r moves by more than `strain` |r|, and s0 by no more than `shift`.
    const Pose& middle = samples[samples.size() / 2].pose;
    double strain = 0;
    double shift = 0;
    for (const Moment& sample : samples) {
      const Matrix3d change = sample.reciprocal * middle.direct_A - Matrix3d::Identity();
      strain = std::max(strain, change.norm());
      shift = std::max(shift, (sample.pose.s0_per_A - middle.s0_per_A).norm());
    }
    // The excess changes by 2 s1.dr + 2 r.ds0, to first order.
    const double reach = reach_ / std::max(1 - strain, 0.5);
    const double slack = reach * (1 + strain) * (strain + shift / middle.s0_per_A.norm());
    const auto add_index = [&](const Miller& index, const Vector3d& /*r*/) {
      const Vector3d h(index[0], index[1], index[2]);
      bool was_inside = samples.front().excess(h) < 0;
      for (std::size_t n = 1; n < samples.size(); ++n) {
        const bool is_inside = samples[n].excess(h) < 0;
        if (std::exchange(was_inside, is_inside) == is_inside) continue;
        const Moment crossing = crossing_between(experiment_, h, samples[n - 1], samples[n]);
        const Vector3d& s0 = crossing.pose.s0_per_A;
        const Vector3d r = crossing.reciprocal * h;
        if (r.norm() > reach_) continue;
        if (const std::optional<Prediction> prediction = trace(index, s0, s0 + r))
          add_crossing(*prediction, crossing.z, s0, crossing.pose.axis);
      }
    };
    for_each_near_sphere(middle.direct_A, middle.s0_per_A, reach, slack, add_index);
  }

  void add_crossing(Prediction prediction, double z, const Vector3d& s0, const Vector3d& axis) {
    const Scan& scan = *experiment_.scan;
    const Vector3d& s1 = prediction.s1_per_A;
    const double frames = static_cast<double>(experiment_.images.size());
    prediction.z = z;
    prediction.zeta = axis.dot(s1.cross(s0).normalized());
    prediction.is_entering = s1.dot(s0.cross(axis)) < 0;
    prediction.lorentz_polarisation *= std::abs(s1.normalized().dot(axis.cross(s0.normalized())));

    double zeta = prediction.zeta;  // a curve that is wider than sigma_m acts as a smaller zeta
    if (scan.width_by_resolution)
      zeta *= scan.sigma_m_rad_at(z) / scan.width_by_resolution->sigma_rad(prediction.d_A);
    double half_width = rocking_frames(scan, scan.sigma_m_rad_at(z), zeta);
    const FrameRange valid =
        valid_range_round(static_cast<std::uint32_t>(std::clamp(z, 0.0, frames - 1)));
    if (scan.has_profile && z + half_width > valid.first && z - half_width < valid.end)
      half_width =
          std::max(half_width, rocking_frames(scan, scan.sigma_m_rad_at(z), prediction.zeta));
    const double first = std::clamp<double>(std::floor(z - half_width), valid.first, valid.end);
    const double end = std::clamp<double>(std::ceil(z + half_width), valid.first, valid.end);
    if (first == end && (z < -kMarginFrames || z >= frames + kMarginFrames)) return;
    prediction.first_frame = static_cast<std::uint32_t>(first);
    prediction.end_frame = static_cast<std::uint32_t>(end);
    prediction.partiality = recorded_fraction(scan, zeta, z, first, end);
    found_.push_back(prediction);
    limits::require(static_cast<double>(found_.size()), limits::kPredictions, "reflections");
  }

  // It is empty if the frame is excluded.
  [[nodiscard]] FrameRange valid_range_round(std::uint32_t frame) const {
    const auto range = std::partition_point(valid_ranges_.begin(), valid_ranges_.end(),
                                            [&](FrameRange one) { return one.end <= frame; });
    if (range == valid_ranges_.end() || frame < range->first) return {frame, frame};
    return *range;
  }

  const Experiment& experiment_;
  Vector3d s0_;
  double reach_;  // the largest |r|; like s0, in 1 / angstrom
  std::vector<FrameRange> valid_ranges_;
  std::function<bool(const Miller&)> is_absent_;
  double margin_ = 0;  // in frames, on each side of a sweep
  std::vector<Prediction> found_;
};

}  // namespace

std::vector<Prediction> predict(const Experiment& experiment, std::optional<double> dmin_A) {
  Predictor predictor(experiment, std::min(reach_per_A(experiment), 1 / dmin_A.value_or(1e-9)));
  return experiment.scan ? predictor.of_sweep() : predictor.of_still();
}

TurnOntoSphere turn_onto_sphere(const Vector3d& s0_per_A, const Vector3d& r_per_A) {
  const Vector3d beam = s0_per_A.normalized();
  const double length = r_per_A.norm();
  const double sin_theta = length / (2 * s0_per_A.norm());
  const Vector3d across = (r_per_A - r_per_A.dot(beam) * beam).normalized();
  return {std::acos(sin_theta) - std::acos(-r_per_A.dot(beam) / length),
          s0_per_A + length * (std::sqrt(1 - sin_theta * sin_theta) * across - sin_theta * beam)};
}

bool is_near_axis(const Prediction& of_sweep) { return std::abs(of_sweep.zeta) < kLeastZeta; }

// A Gaussian in phi, of width sigma_m / |zeta|.
double recorded_fraction(const Scan& scan, double zeta, double z, double z0, double z1) {
  const double k = std::abs(zeta * scan.step_rad) / (std::numbers::sqrt2 * scan.sigma_m_rad_at(z));
  return (std::erf(k * (z1 - z)) - std::erf(k * (z0 - z))) / 2;
}

double reach_per_A(const Experiment& experiment) {
  const Vector3d& s0 = experiment.beam.s0_per_A;
  double reach = 0;
  for (const Panel& panel : experiment.detector->panels())
    reach = std::max(reach, (s0.norm() * panel.widest_ray(s0) - s0).norm());
  // A beam that varies moves both s0 and s1.
  double shift = 0;
  if (experiment.scan) {
    for (const Pose& point : experiment.scan->points)
      shift = std::max(shift, (point.s0_per_A - s0).norm());
  }
  return reach + 2 * shift;
}

Vector3d fractional_index(const Experiment& experiment, std::uint32_t panel,
                          const Vector2d& point_px, double z) {
  const Pose pose = experiment.pose_at(z);
  const Vector3d ray = experiment.detector->panels()[panel].ray_to(point_px);
  return pose.direct_A * (pose.s0_per_A.norm() * ray - pose.s0_per_A);
}

}  // namespace braggbench::expt
