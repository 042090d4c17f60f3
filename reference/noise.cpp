#include "reference/noise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <Random123/philox.h>

namespace braggbench::reference {
namespace {

constexpr double kLargestCount = std::numeric_limits<std::uint32_t>::max();

struct Uniforms {
  double first;
  double second;
};

// Two numbers in (0, 1), each from 52 bits of one Philox4x32-10 block.
Uniforms draw(const bb_noise& problem, std::uint64_t element, std::uint32_t attempt) {
  const auto low = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
  const auto block =
      r123::Philox4x32()({{low(element), low(element >> 32U), attempt, problem.image}},
                         {{low(problem.seed), low(problem.seed >> 32U)}});
  const auto uniform = [](std::uint64_t high_word, std::uint64_t low_word) {
    return (static_cast<double>((high_word << 32U | low_word) >> 12U) + 0.5) * 0x1p-52;
  };
  return {uniform(block[0], block[1]), uniform(block[2], block[3])};
}

// The least k whose cumulative probability reaches u. The tail past 64 is below 1e-29.
double by_inversion(double mean, double u) {
  double probability = std::exp(-mean);
  double cumulative = probability;
  int k = 0;
  while (cumulative < u && k < 64) {
    probability *= mean / ++k;
    cumulative += probability;
  }
  return k;
}

// How far to push each comparison, in units of its rounding error.
struct Nudge {
  double position = 0;
  double acceptance = 0;
};

double count(double mean, const bb_noise& problem, std::uint64_t element, Nudge nudge) {
  if (!(mean > 0)) return 0;
  if (mean >= 2 * kLargestCount) return kLargestCount;
  if (mean < 10) {
    return by_inversion(mean, draw(problem, element, 0).first + nudge.position * 32 * kEpsilon64);
  }
  const PoissonHat hat(mean);
  for (std::uint32_t attempt = 0;; ++attempt) {
    const Uniforms uniforms = draw(problem, element, attempt);
    const double u = uniforms.first - 0.5;
    const double k = std::floor(hat.position(u) + nudge.position * 8 * kEpsilon64 * mean);
    if (k >= 0 && uniforms.second <= hat.acceptance(u, k) * (1 + nudge.acceptance * 1e-9)) {
      return std::min(k, kLargestCount);
    }
  }
}

}  // namespace

double log_poisson_probability(double k, double mean) {
  // The plain formula, while the 64 bits of a long double can bear its cancellation.
  if (k < 1e6) {
    int sign = 0;
    return static_cast<double>(k * std::log(static_cast<long double>(mean)) - mean -
                               lgammal_r(k + 1, &sign));
  }
  // Stirling: ln k! = k ln k - k + ln(2 pi k) / 2 + 1 / (12 k)
  return (k - mean) - k * std::log1p((k - mean) / mean) - std::log(2 * std::numbers::pi * k) / 2 -
         1 / (12 * k);
}

// The published area leaves the acceptance up to 0.6% above 1, hence the factor 1.01.
PoissonHat::PoissonHat(double mean)
    : mean_(mean),
      b_(0.931 + 2.53 * std::sqrt(mean)),
      a_(-0.059 + 0.02483 * b_),
      area_(1.01 * (1.1239 + 1.1328 / (b_ - 3.4))) {}

double PoissonHat::position(double u) const {
  return (2 * a_ / (0.5 - std::abs(u)) + b_) * u + mean_ + 0.43;
}

double PoissonHat::acceptance(double u, double k) const {
  const double slope = a_ / std::pow(0.5 - std::abs(u), 2) + b_;
  return std::exp(log_poisson_probability(k, mean_)) * slope / area_;
}

double poisson_count(double mean, std::uint64_t seed, std::uint32_t image, std::uint64_t element) {
  bb_noise stream{};
  stream.seed = seed;
  stream.image = image;
  return count(mean, stream, element, {});
}

Estimate Noise::operator()(std::uint64_t element) const {
  const double mean = static_cast<const double*>(problem_.means.host)[element];
  Estimate result = Estimate::exact(count(mean, problem_, element, {}));
  for (const Nudge nudge : {Nudge{-1, -1}, Nudge{-1, 1}, Nudge{1, -1}, Nudge{1, 1}}) {
    result = result.or_else(Estimate::exact(count(mean, problem_, element, nudge)));
  }
  return result;
}

}  // namespace braggbench::reference
