#include "reference/summation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/LU>

namespace braggbench::reference {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr int kMostRejections = 4;
constexpr double kOutlierSigmas = 4;
// Poisson's upper tail is long at low counts, and cutting into it would lower the background.
constexpr double kOutlierPhotons = 2;

Vector3d terms_at(GridPoint offset) { return Vector3d(1, offset.x, offset.y); }

bool lie_in_a_line(const Samples& samples) {
  const GridPoint along = samples[1].offset - samples[0].offset;
  return std::all_of(samples.begin(), samples.end(), [&](const Sample& sample) {
    const GridPoint step = sample.offset - samples[0].offset;
    return step.x * along.y == step.y * along.x;
  });
}

}  // namespace

// By the normal equations A p = r.
std::optional<BackgroundPlane> BackgroundPlane::through(const Samples& samples,
                                                        const Rounding& rounding) {
  if (samples.size() < 4 || lie_in_a_line(samples)) return std::nullopt;
  Matrix3d a = Matrix3d::Zero();
  Vector3d r = Vector3d::Zero();
  Vector3d r_moduli = Vector3d::Zero();
  for (const Sample& sample : samples) {
    const Vector3d terms = terms_at(sample.offset);
    a += terms * terms.transpose();
    r += sample.value * terms;
    r_moduli += (sample.value * terms).cwiseAbs();
  }
  BackgroundPlane plane;
  plane.normal_ = a;
  plane.term_error_ = rounding.term_error();
  plane.coefficients_ = a.fullPivLu().solve(r);
  // Skeel's bound: what rounding each entry of A and each term of r does to p.
  plane.errors_ = plane.term_error_ * a.inverse().cwiseAbs() *
                  (a.cwiseAbs() * plane.coefficients_.cwiseAbs() + r_moduli);
  Estimate squares;
  for (const Sample& sample : samples)
    squares += squared(Estimate::exact(sample.value) + -1 * plane.at(sample.offset));
  const auto count = static_cast<double>(samples.size());
  plane.variance_ = 1 / (count - 3) * squares.widened(rounding.sum_error(count) * squares.high);
  return plane;
}

Estimate BackgroundPlane::at(GridPoint offset) const {
  const Vector3d terms = terms_at(offset);
  return Estimate::within(coefficients_.dot(terms), errors_.dot(terms.cwiseAbs()));
}

Estimate BackgroundPlane::sum_under(const Samples& pixels) const {
  Estimate sum;
  for (const Sample& pixel : pixels) sum += at(pixel.offset);
  return sum;
}

Estimate BackgroundPlane::counts_above(const Samples& pixels) const {
  double counts = 0;
  for (const Sample& pixel : pixels) counts += pixel.value;
  return Estimate::within(counts, term_error_ * std::abs(counts)) + -1 * sum_under(pixels);
}

// s^2 (M + t' A^-1 t), where t is the sum of (1, x, y) over the M pixels.
Estimate BackgroundPlane::variance_under(const Samples& pixels) const {
  Vector3d t = Vector3d::Zero();
  for (const Sample& pixel : pixels) t += terms_at(pixel.offset);
  const Matrix3d inverse = normal_.inverse();
  const Vector3d moduli = inverse.cwiseAbs() * t.cwiseAbs();
  return variance_ *
         Estimate::within(t[0] + t.dot(inverse * t),
                          term_error_ * (t[0] + moduli.dot(normal_.cwiseAbs() * moduli)));
}

FittedBackground fit_background(Samples samples, double gain, const Rounding& rounding) {
  FittedBackground fit{{}, std::move(samples)};
  for (int round = 0; fit.kept.size() >= kLeastBackground; ++round) {
    const std::optional<BackgroundPlane> plane = BackgroundPlane::through(fit.kept, rounding);
    if (!plane) break;
    const auto cut_for = [&](double variance) {
      return kOutlierSigmas * std::sqrt(std::max(variance, 0.0)) + kOutlierPhotons * gain;
    };
    const double cut = cut_for(plane->variance().value);
    const double cut_error = cut_for(plane->variance().high) - cut_for(plane->variance().low) +
                             rounding.term_error() * cut;
    const auto is_outlier = [&](const Sample& sample) {
      const Estimate fitted = plane->at(sample.offset);
      const Condition is_beyond = Condition::less(cut, std::abs(sample.value - fitted.value),
                                                  cut_error + fitted.high - fitted.value);
      fit.is_doubtful = fit.is_doubtful || is_beyond.doubtful;
      return is_beyond.holds;
    };
    if (round == kMostRejections || std::erase_if(fit.kept, is_outlier) == 0) {
      fit.plane = plane;
      break;
    }
  }
  return fit;
}

}  // namespace braggbench::reference
