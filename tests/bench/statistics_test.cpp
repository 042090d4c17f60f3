// Intervals and the stopping rule, on numbers alone.
#include "bench/statistics.hpp"

#include <gmock/gmock.h>

#include "bench/timing.hpp"
#include "tests/bench/seeded_noise.hpp"

namespace braggbench::test {
namespace {

TEST(Student, AgreesWithPublishedTables) {
  const auto quantile = [](int degrees, double risk) {
    return LogEstimate{0, 1, degrees}.half_width(risk);
  };
  EXPECT_NEAR(quantile(1, 0.05), 12.706, 1e-3);
  EXPECT_NEAR(quantile(2, 0.01), 9.925, 1e-3);
  EXPECT_NEAR(quantile(5, 0.001), 6.869, 1e-3);
  EXPECT_NEAR(quantile(30, 0.05), 2.042, 1e-3);
  EXPECT_NEAR(quantile(120, 0.01), 2.617, 1e-3);
}

TEST(TrimmedMean, IsStudentsIntervalForFewValues) {
  const LogEstimate estimate = trimmed_mean(std::vector<double>{1, 2, 3, 6});
  EXPECT_DOUBLE_EQ(estimate.value, 3);
  EXPECT_DOUBLE_EQ(estimate.standard_error, std::sqrt(14.0 / 3 / 4));
  EXPECT_EQ(estimate.degrees_of_freedom, 3);
}

TEST(TrimmedMean, IsNotMovedByAnOutlier) {
  const LogEstimate estimate = trimmed_mean(std::vector<double>{1, 2, 3, 4, 5, 6, 1000});
  EXPECT_DOUBLE_EQ(estimate.value, 4);
  EXPECT_DOUBLE_EQ(estimate.standard_error, std::sqrt(18.0 / 5 / 4));
}

// Of 4,000 intervals of 95%, 200 should miss, give or take 14.
TEST(Intervals, MissAsOftenAsTheySay) {
  SeededNoise noise(1);
  for (const std::size_t count : {3, 6, 15, 40}) {
    int mean_misses = 0;
    int difference_misses = 0;
    for (int trial = 0; trial < 4000; ++trial) {
      const std::vector<double> a = noise.normals(count, 0.1);
      mean_misses += trimmed_mean(a).p_value() < 0.05 ? 1 : 0;
      difference_misses +=
          trimmed_difference(a, noise.normals(count, 0.1)).p_value() < 0.05 ? 1 : 0;
    }
    EXPECT_NEAR(mean_misses, 200, 56) << count;
    EXPECT_NEAR(difference_misses, 200, 56) << count;
  }
}

TEST(ProcessLevels, AreOneIfTheProcessesAreNotKnown) {
  using testing::DoubleEq;
  EXPECT_THAT(process_levels({1, 1, 9, 2, 2, 2}, {0, 0, 0, 7, 7, 7}),
              testing::ElementsAre(0, DoubleEq(std::log(2))));
  EXPECT_THAT(process_levels({1, 3, 9}, {}), testing::ElementsAre(DoubleEq(std::log(3))));
}

std::size_t pairs_until_enough(double spread, double seconds_each, const TimingOptions& options) {
  SeededNoise noise(2);
  std::vector<double> levels;
  while (
      !has_timed_enough(levels, true, seconds_each * static_cast<double>(levels.size()), options))
    levels.push_back(noise.normal(spread));
  return levels.size();
}

TEST(Stopping, ComesWhenTheIntervalIsNarrowOrTheTimeIsSpent) {
  TimingOptions options;
  EXPECT_EQ(pairs_until_enough(0.001, 1e-3, options), 6U);
  const std::size_t noisy = pairs_until_enough(0.04, 1e-3, options);
  EXPECT_THAT(noisy, testing::AllOf(testing::Gt(15U), testing::Lt(80U)));
  EXPECT_EQ(pairs_until_enough(0.5, 1.0 / 16, options), 16U);
  EXPECT_EQ(pairs_until_enough(0.5, 100, options), 6U);
  options.min_effect_percent = 2;
  EXPECT_GT(pairs_until_enough(0.04, 1e-3, options), 3 * noisy);
  options.processes = 2;
  EXPECT_EQ(pairs_until_enough(0.5, 1e-3, options), 2U);
}

}  // namespace
}  // namespace braggbench::test
