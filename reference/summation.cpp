#include "reference/summation.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/LU>

namespace braggbench::reference {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double kOutlierSigmas = 4;

Vector3d terms_at(GridPoint offset) { return Vector3d(1, offset.x, offset.y); }

// a + b x + c y
struct Plane {
  Vector3d coefficients;
  Vector3d errors;

  [[nodiscard]] Estimate at(GridPoint offset) const {
    const Vector3d terms = terms_at(offset);
    return Estimate::within(coefficients.dot(terms), errors.dot(terms.cwiseAbs()));
  }
};

bool lie_in_a_line(const Samples& samples) {
  if (samples.size() < 3) return true;
  const GridPoint along = samples[1].offset - samples[0].offset;
  return std::all_of(samples.begin(), samples.end(), [&](const Sample& sample) {
    const GridPoint step = sample.offset - samples[0].offset;
    return step.x * along.y == step.y * along.x;
  });
}

// Least squares, by the normal equations A p = r.
std::optional<Plane> fit_plane(const Samples& samples, const Rounding& rounding) {
  if (lie_in_a_line(samples)) return std::nullopt;
  Matrix3d a = Matrix3d::Zero();
  Vector3d r = Vector3d::Zero();
  Vector3d r_moduli = Vector3d::Zero();
  for (const Sample& sample : samples) {
    const Vector3d terms = terms_at(sample.offset);
    a += terms * terms.transpose();
    r += sample.value * terms;
    r_moduli += (sample.value * terms).cwiseAbs();
  }
  const Vector3d p = a.fullPivLu().solve(r);
  // Skeel's bound: what rounding each entry of A and each term of r does to p.
  return Plane{
      p, rounding.term_error() * a.inverse().cwiseAbs() * (a.cwiseAbs() * p.cwiseAbs() + r_moduli)};
}

Estimate modulus(const Estimate& x) {
  return {std::abs(x.value), std::max({x.low, -x.high, 0.0}), x.largest_modulus()};
}

std::optional<Summation> sum_over(const Samples& signal, const Samples& background, double gain,
                                  const Rounding& rounding) {
  const std::optional<Plane> plane = fit_plane(background, rounding);
  if (!plane || background.size() < kLeastBackground) return std::nullopt;
  Estimate b;
  double counts = 0;
  for (const Sample& sample : signal) {
    b += plane->at(sample.offset);
    counts += sample.value;
  }
  const Estimate i = Estimate::within(counts, rounding.term_error() * std::abs(counts)) + -1 * b;
  // Leslie (1999): g (|I| + |B| (1 + M / Nb))
  const auto nb = static_cast<double>(background.size());
  const Estimate variance = gain * (modulus(i) + (1 + signal.size() / nb) * modulus(b));
  return Summation{i, variance.widened(rounding.term_error() * variance.value), b,
                   Estimate::exact(nb)};
}

}  // namespace

FrameSum sum_reflection(const Samples& signal, const Samples& background, double gain,
                        const Rounding& rounding) {
  const std::optional<Plane> first = fit_plane(background, rounding);
  if (!first) return {};
  const auto cut_for = [&](double a) {
    return kOutlierSigmas * std::sqrt(gain * std::max(a, 1.0));
  };
  const Estimate a = modulus(first->at({0, 0}));
  const double cut = cut_for(a.value);
  const double cut_error = cut_for(a.high) - cut_for(a.low) + rounding.term_error() * cut;

  Samples kept;
  Samples certain;
  Samples doubtful;
  for (const Sample& sample : background) {
    const Estimate fitted = first->at(sample.offset);
    const Condition is_outlier = Condition::less(cut, std::abs(sample.value - fitted.value),
                                                 cut_error + fitted.high - fitted.value);
    if (!is_outlier.holds) kept.push_back(sample);
    if (is_outlier.doubtful) doubtful.push_back(sample);
    if (!is_outlier.possible()) certain.push_back(sample);
  }
  FrameSum result{sum_over(signal, kept, gain, rounding), kept};

  // Each pixel on the cut may be kept or not.
  constexpr std::size_t kMostTiesTried = 8;
  result.is_doubtful = doubtful.size() > kMostTiesTried;
  if (doubtful.empty() || result.is_doubtful) return result;
  for (unsigned choice = 0; choice < 1U << doubtful.size(); ++choice) {
    Samples chosen = certain;
    for (std::size_t n = 0; n < doubtful.size(); ++n) {
      if ((choice >> n & 1U) != 0) chosen.push_back(doubtful[n]);
    }
    const std::optional<Summation> other = sum_over(signal, chosen, gain, rounding);
    if (other.has_value() != result.sums.has_value()) result.is_doubtful = true;
    if (!other || !result.sums) continue;
    for (const auto part : {&Summation::intensity, &Summation::variance, &Summation::background,
                            &Summation::background_pixels}) {
      (*result.sums).*part = ((*result.sums).*part).or_else((*other).*part);
    }
  }
  return result;
}

}  // namespace braggbench::reference
