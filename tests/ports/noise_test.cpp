// Statistical tests of the counts. Seeds are fixed, so a test that passes always does; each limit
// is five standard deviations, which a right generator exceeds about once in a million.
#include "model/noise.hpp"

#include <array>
#include <cmath>
#include <utility>

#include <gmock/gmock.h>

#include "tests/helpers/on_port.hpp"
#include "tests/helpers/problems.hpp"

namespace braggbench::test {
namespace {

constexpr double kLimitSigmas = 5;

// Both sides of 10, where the method changes.
constexpr std::array kMeans{1e-3, 0.2, 1.0, 4.7, 9.999, 10.0, 14.05, 63.0, 1e3, 2.5e4, 1e6, 1e9};

// In long double, and sharing nothing with the generators.
double poisson_probability(std::int64_t count, long double mean) {
  const auto k = static_cast<long double>(count);
  return static_cast<double>(std::exp(k * std::log(mean) - mean - std::lgamma(k + 1)));
}

// Pearson's statistic, as a normal deviate by Wilson and Hilferty's formula.
double chi_square_sigmas(std::vector<double> counts, double mean) {
  std::sort(counts.begin(), counts.end());
  const auto total = static_cast<double>(counts.size());
  const double least_expected = mean < 100 ? 20 : total / 200;
  double chi_square = 0;
  int bins = 0;
  auto unbinned = counts.begin();
  double expected_unbinned = total;
  const auto close_bin = [&](double last_count, double expected) {
    const auto end = std::upper_bound(unbinned, counts.end(), last_count);
    chi_square += std::pow(static_cast<double>(end - unbinned) - expected, 2) / expected;
    ++bins;
    unbinned = end;
    expected_unbinned -= expected;
  };
  double expected = 0;
  for (auto k = static_cast<std::int64_t>(std::max(mean - 9 * std::sqrt(mean), 0.0));; ++k) {
    expected += total * poisson_probability(k, mean);
    if (expected_unbinned - expected < least_expected) break;
    if (expected >= least_expected) close_bin(static_cast<double>(k), std::exchange(expected, 0));
  }
  close_bin(INFINITY, expected_unbinned);
  const double spread = 2.0 / (9 * (bins - 1));
  return (std::cbrt(chi_square / (bins - 1)) - (1 - spread)) / std::sqrt(spread);
}

// Of a[n] with b[n + lag], in units of its standard deviation for independent counts.
double correlation_sigmas(const std::vector<double>& a, const std::vector<double>& b,
                          std::size_t lag, double mean) {
  double sum = 0;
  for (std::size_t n = 0; n + lag < a.size(); ++n) sum += (a[n] - mean) * (b[n + lag] - mean);
  return std::abs(sum) / (mean * std::sqrt(static_cast<double>(a.size() - lag)));
}

class Counts : public OnPort {
 protected:
  static std::vector<double> draw(std::vector<double> means, NoiseStream stream, int threads = 0) {
    return solve(WorkingPort(GetParam(), "noise", {0, threads}),
                 *problem_from(braggbench::Noise{std::move(means), stream}));
  }

  // The reference is slow, and every port has to agree with it count for count.
  static std::vector<double> flat(double mean) {
    std::vector<double> means(GetParam() == "reference" ? 50'000 : 400'000, mean);
    return means;
  }
};

TEST_P(Counts, FollowThePoissonLaw) {
  std::uint64_t seed = 0;
  for (const double mean : kMeans) {
    SCOPED_TRACE(testing::Message() << "mean " << mean);
    const std::vector<double> counts = draw(flat(mean), {++seed, 0});
    const auto total = static_cast<double>(counts.size());
    double deviations = 0;
    double squares = 0;
    for (const double count : counts) {
      deviations += count - mean;
      squares += std::pow(count - mean, 2);
    }
    EXPECT_NEAR(deviations / total, 0, kLimitSigmas * std::sqrt(mean / total));
    EXPECT_NEAR(squares / total, mean, kLimitSigmas * std::sqrt((mean + 2 * mean * mean) / total));
    EXPECT_LT(chi_square_sigmas(counts, mean), kLimitSigmas);
  }
}

TEST_P(Counts, AreIndependentBetweenNeighboursSeedsAndImages) {
  for (const double mean : {2.0, 500.0}) {
    const std::vector<double> counts = draw(flat(mean), {1, 0});
    for (const std::size_t lag : {1, 2, 3, 32, 256, 1024}) {
      EXPECT_LT(correlation_sigmas(counts, counts, lag, mean), kLimitSigmas) << "lag " << lag;
    }
    for (const NoiseStream stream : {NoiseStream{2, 0}, {1 + (1ULL << 32U), 0}, {1, 1}}) {
      const std::vector<double> others = draw(flat(mean), stream);
      for (const std::size_t lag : {0, 1}) {
        EXPECT_LT(correlation_sigmas(others, counts, lag, mean), kLimitSigmas)
            << "seed " << stream.seed << ", image " << stream.image << ", lag " << lag;
      }
    }
  }
}

TEST_P(Counts, DependOnNeitherThreadsNorTheSizeOfTheImage) {
  std::vector<double> means(10'007);
  for (std::size_t n = 0; n < means.size(); ++n) means[n] = kMeans.at(n % kMeans.size());
  std::vector<double> counts = draw(means, {5, 3}, 1);
  for (const int threads : {2, 3, 7}) EXPECT_EQ(draw(means, {5, 3}, threads), counts) << threads;
  means.resize(777);
  counts.resize(777);
  EXPECT_EQ(draw(means, {5, 3}), counts);
}

TEST_P(Counts, StopAtBothEnds) {
  EXPECT_THAT(draw({0, -3, 1e-300, 5e9, 1e300}, {1, 0}),
              testing::ElementsAre(0, 0, 0, UINT32_MAX, UINT32_MAX));
}

INSTANTIATE_TEST_SUITE_P(Ports, Counts, testing::Values("reference", "openmp:tuned", "cuda:tuned"),
                         port_label);

TEST(ChiSquare, SeesAMeanThatIsOffByOnePercent) {
  const auto problem = problem_from(braggbench::Noise{std::vector(400'000, 4.7 * 1.01), {1, 0}});
  EXPECT_GT(chi_square_sigmas(solve(WorkingPort("openmp", "noise", {}), *problem), 4.7),
            kLimitSigmas);
}

}  // namespace
}  // namespace braggbench::test
