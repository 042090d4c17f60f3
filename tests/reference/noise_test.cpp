// What makes the rejection sampler exact. tests/ports/noise_test.cpp tests the counts themselves.
#include "reference/noise.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "ports/common/algorithms/noise/noise.hpp"

namespace braggbench::test {
namespace {

// Close together where the hat fits worst, and on to where counts stop.
std::vector<double> rejection_means() {
  std::vector<double> means;
  means.reserve(400);
  for (int step = 0; step < 300; ++step) means.push_back(10 + 0.23 * step);
  while (means.back() < 8e9) means.push_back(1.3 * means.back());
  return means;
}

struct Extremes {
  double least = INFINITY;
  double greatest = 0;
};

Extremes acceptance_within(double largest_u, double mean) {
  constexpr int kSteps = 1500;
  const reference::PoissonHat hat(mean);
  Extremes extremes;
  for (int step = -kSteps; step <= kSteps; ++step) {
    const double u = largest_u * step / kSteps;
    const double k = std::floor(hat.position(u));
    const double acceptance = k < 0 ? 0 : hat.acceptance(u, k);
    extremes = {std::min(extremes.least, acceptance), std::max(extremes.greatest, acceptance)};
  }
  return extremes;
}

TEST(PoissonHat, AcceptanceNeverExceedsOne) {
  for (const double mean : rejection_means()) {
    ASSERT_LE(acceptance_within(0.4999, mean).greatest, 1) << "mean " << mean;
  }
}

TEST(PoissonHat, AcceptanceIsNeverBelowThePortsShortcut) {
  for (const double mean : rejection_means()) {
    ASSERT_GE(acceptance_within(0.43, mean).least,
              ports::sure_acceptance(0.931 + 2.53 * std::sqrt(mean)))
        << "mean " << mean;
  }
}

TEST(PoissonLaw, SumsToOne) {
  // 1e6 is where the reference changes formula.
  for (const double mean : {10.0, 1234.5, 1e6, 1e9}) {
    const auto centre = static_cast<std::int64_t>(mean);
    const auto reach = static_cast<std::int64_t>(15 * std::sqrt(mean));
    double sum = 0;
    for (std::int64_t k = std::max<std::int64_t>(centre - reach, 0); k <= centre + reach; ++k) {
      sum += std::exp(reference::log_poisson_probability(static_cast<double>(k), mean));
    }
    EXPECT_NEAR(sum, 1, 1e-10) << "mean " << mean;
  }
}

}  // namespace
}  // namespace braggbench::test
