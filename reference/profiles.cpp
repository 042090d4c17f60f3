#include "reference/profiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace braggbench::reference {
namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;

constexpr int kMostFitSteps = 16;
constexpr double kFittedSigmas = 5.45;
constexpr double kLeastFittedBins = 12;
constexpr double kMostShift = 8;
constexpr double kLeastSigmaSquared = 0.3;
constexpr double kMostSigmaSquared = 150;

struct Bin {
  Vector2d place;
  double mean;
  double variance;  // of that
};

// Those that an eighth of the windows reach.
std::vector<Bin> known_bins(const Stack& stack) {
  std::vector<Bin> bins;
  for (int y = 0; y < Stack::kSize; ++y) {
    for (int x = 0; x < Stack::kSize; ++x) {
      const double count = stack.counts(y, x);
      if (count == 0 || 8 * count < stack.windows) continue;
      bins.push_back({Vector2d(x - kWindowReach, y - kWindowReach), stack.sums(y, x) / count,
                      stack.variance / (stack.windows * count)});
    }
  }
  return bins;
}

// Calls visit(bin, q) for the bins from `inner` up to `outer` sigmas; q is their square.
template <class Visit>
void for_bins_between(const std::vector<Bin>& bins, const Profile& profile, double inner,
                      double outer, Ties& ties, const Visit& visit) {
  const Matrix2d metric = profile.covariance.inverse();
  for (const Bin& bin : bins) {
    const Vector2d offset = bin.place - profile.centre;
    const double q = offset.dot(metric * offset);
    if (ties.less(q, outer * outer) && (inner == 0 || !ties.less(q, inner * inner))) visit(bin, q);
  }
}

enum class Progress : std::uint8_t { lost, moved, settled };

// One step of adaptive moments (Bernstein and Jarvis, 2002): weighted by itself, a Gaussian has
// half its covariance.
Progress improve(Profile& profile, const std::vector<Bin>& bins, double bin_variance,
                 double least_significance, Ties& ties) {
  // With w the Gaussian, m the stack and u = (1, x, y): the sums of w u u' and of w m u u'.
  Eigen::Matrix3d of_weight = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d of_stack = Eigen::Matrix3d::Zero();
  double n = 0;
  double m = 0;
  double ww = 0;
  for_bins_between(bins, profile, 0, kFittedSigmas, ties, [&](const Bin& bin, double q) {
    const double w = std::exp(-q / 2);
    const Vector2d offset = bin.place - profile.centre;
    const Eigen::Vector3d u(1, offset.x(), offset.y());
    of_weight += w * u * u.transpose();
    of_stack += w * bin.mean * u * u.transpose();
    n += 1;
    m += bin.mean;
    ww += w * w;
  });
  if (n < kLeastFittedBins) return Progress::lost;

  // m = height w + level, by least squares.
  const double w = of_weight(0, 0);
  const double spread = ww - w * w / n;
  if (ties.less(spread, 0.01)) return Progress::lost;
  const double height = (of_stack(0, 0) - w * m / n) / spread;
  const double level = (m - height * w) / n;
  profile.significance = height * std::sqrt(spread / bin_variance);
  if (ties.less(profile.significance, least_significance)) return Progress::lost;

  const Eigen::Matrix3d moments = (of_stack - level * of_weight) / (of_stack(0, 0) - level * w);
  const Vector2d step = moments.bottomLeftCorner<2, 1>();
  const Eigen::SelfAdjointEigenSolver<Matrix2d> axes(
      2 * (moments.bottomRightCorner<2, 2>() - step * step.transpose()));
  const Matrix2d covariance =
      axes.eigenvectors() *
      axes.eigenvalues().cwiseMax(kLeastSigmaSquared).cwiseMin(kMostSigmaSquared).asDiagonal() *
      axes.eigenvectors().transpose();
  const Matrix2d change = profile.covariance.inverse() * covariance - Matrix2d::Identity();
  profile.centre += step;
  profile.covariance = covariance;
  if (ties.less(kMostShift, profile.centre.norm())) return Progress::lost;
  return ties.less((change * change).trace(), 1e-3) && ties.less(step.squaredNorm(), 2.5e-3)
             ? Progress::settled
             : Progress::moved;
}

struct Zone {
  double bins = 0;
  double sum = 0;
  double variance = 0;
};

// Whether the ring just outside the ellipse holds signal, against the ring beyond it.
bool leaves_a_tail(const Profile& profile, const std::vector<Bin>& bins, Ties& ties) {
  const auto zone = [&](double inner, double outer) {
    Zone sums;
    for_bins_between(bins, profile, inner * profile.sigmas, outer * profile.sigmas, ties,
                     [&](const Bin& bin, double) {
                       sums = {sums.bins + 1, sums.sum + bin.mean, sums.variance + bin.variance};
                     });
    return sums;
  };
  const Zone inside = zone(0, 1);
  const Zone ring = zone(1, 1.25);
  const Zone beyond = zone(1.25, 1.75);
  if (ring.bins < 2 || beyond.bins < 4) return false;
  const double level = beyond.sum / beyond.bins;
  const double tail = ring.sum - level * ring.bins;
  const double error =
      std::sqrt(ring.variance + std::pow(ring.bins / beyond.bins, 2) * beyond.variance);
  return ties.less(3 * error, tail) && ties.less(0.005 * (inside.sum - level * inside.bins), tail);
}

}  // namespace

double Profile::longest_sigma() const {
  return std::sqrt(Eigen::SelfAdjointEigenSolver<Matrix2d>(covariance).eigenvalues().maxCoeff());
}

std::optional<Profile> fit_profile(const Stack& stack, Ties& ties) {
  ties.note(stack.ties.any());
  if (stack.windows == 0) return std::nullopt;
  const std::vector<Bin> bins = known_bins(stack);
  Profile profile;
  Progress progress = Progress::moved;
  const double bin_variance = stack.variance / (stack.windows * stack.windows);
  // A spot gains significance as the fit nears it, and noise does not.
  for (int step = 0; step < kMostFitSteps && progress == Progress::moved; ++step)
    progress = improve(profile, bins, bin_variance, std::min(2 + step, 5), ties);
  if (progress == Progress::lost) return std::nullopt;

  // A Gaussian has exp(-k^2 / 2) of itself beyond k sigmas. That is to be under a thousandth, and
  // under a tenth of its counting error. An uncertain fit gets a margin.
  const double photons = stack.peak_photons / stack.windows * 2 * std::numbers::pi *
                         std::sqrt(profile.covariance.determinant());
  profile.sigmas = std::sqrt(std::log(std::max(1e6, 100 * photons))) + 10 / profile.significance;
  while (ties.less(profile.sigmas, 9) && leaves_a_tail(profile, bins, ties))
    profile.sigmas *= 1.125;
  return profile;
}

}  // namespace braggbench::reference
