// Steps and drift in seeded series.
#include "bench/change_points.hpp"

#include <algorithm>
#include <functional>

#include <gmock/gmock.h>

#include "tests/bench/seeded_noise.hpp"

namespace braggbench::test {
namespace {

using Truth = std::function<double(double)>;

Segmentation segment_noisy(std::uint64_t seed, std::size_t count, double spread, const Truth& truth,
                           bool with_spikes = true) {
  SeededNoise noise(seed);
  std::vector<double> values(count);
  for (std::size_t n = 0; n < count; ++n)
    values[n] =
        truth(static_cast<double>(n)) + (with_spikes ? noise.spiky(spread) : noise.normal(spread));
  return segment_series(values, std::log(1.05), kFalseAlarmRisk);
}

bool has_drift(const Segmentation& found) {
  return std::any_of(
      found.stretches.begin(), found.stretches.end(),
      [](const LevelStretch& stretch) { return stretch.first_level != stretch.last_level; });
}

TEST(ChangePoints, AreFoundInAtMostOneOfAHundredSteadySeries) {
  for (const auto& [count, spread] : {std::pair{10, 0.1}, {30, 0.01}, {100, 0.03}, {100, 0.2}}) {
    int alarms = 0;
    for (int seed = 0; seed < 1000; ++seed) {
      const Segmentation found = segment_noisy(seed, count, spread, [](double) { return 0; });
      alarms += !found.steps.empty() || has_drift(found) ? 1 : 0;
    }
    EXPECT_LE(alarms, 10) << count << " runs, spread " << spread;
  }
}

// A spike just before the step cannot be told from the step, so it may move it by a run.
TEST(ChangePoints, PlaceAndMeasureAStepAmongSpikes) {
  int right = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Segmentation found =
        segment_noisy(seed, 60, 0.02, [](double n) { return n < 40 ? 0 : 0.2; });
    if (found.steps.size() != 1) continue;
    const LevelStep& step = found.steps.front();
    right += step.first >= 38 && step.first <= 40 && std::abs(step.size.value - 0.2) < 0.03 ? 1 : 0;
  }
  EXPECT_GE(right, 190);
}

std::vector<std::size_t> places_of(const Segmentation& found) {
  std::vector<std::size_t> places(found.steps.size());
  for (std::size_t n = 0; n < places.size(); ++n) places[n] = found.steps[n].first;
  return places;
}

TEST(ChangePoints, IncludeAShortExcursionInALongSeriesAndTheLastThreeRuns) {
  const auto truth = [](double n) { return (n >= 2000 && n < 2008) || n >= 4997 ? 0.2 : 0; };
  EXPECT_THAT(places_of(segment_noisy(1, 5000, 0.02, truth, false)),
              testing::ElementsAre(2000, 2008, 4997));
}

TEST(ChangePoints, LeaveOutTwoBadRunsAndAStepThatDoesNotMatter) {
  const auto truth = [](double n) { return n == 10 || n == 11 ? 0.5 : n < 40 ? 0 : 0.02; };
  const Segmentation found = segment_noisy(1, 80, 0.002, truth, false);
  EXPECT_THAT(places_of(found), testing::IsEmpty());
  EXPECT_FALSE(has_drift(found));
}

TEST(ChangePoints, NeedNoNoiseAndNoLength) {
  const auto step = [](double n) { return n < 3 ? 0 : -0.3; };
  EXPECT_THAT(places_of(segment_noisy(1, 6, 0, step, false)), testing::ElementsAre(3));
  for (std::size_t count = 0; count < 6; ++count) {
    const Segmentation found = segment_noisy(1, count, 0, step, false);
    EXPECT_THAT(places_of(found), testing::IsEmpty());
    EXPECT_EQ(found.stretches.size(), count == 0 ? 0U : 1U);
  }
}

TEST(Drift, IsNotTakenForAStaircase) {
  for (const double spread : {0.0, 0.005, 0.02}) {
    int right = 0;
    for (int seed = 0; seed < 100; ++seed) {
      const Segmentation found =
          segment_noisy(seed, 101, spread, [](double n) { return 0.003 * n; });
      const LevelStretch& stretch = found.stretches.front();
      right +=
          found.steps.empty() && std::abs(stretch.last_level - stretch.first_level - 0.3) < 0.05
              ? 1
              : 0;
    }
    EXPECT_GE(right, 95) << spread;
  }
}

TEST(Drift, DoesNotHideAStep) {
  const auto truth = [](double n) { return 0.002 * n + (n < 70 ? 0 : 0.25); };
  const Segmentation found = segment_noisy(1, 140, 0.01, truth, false);
  EXPECT_THAT(places_of(found), testing::ElementsAre(70));
  EXPECT_TRUE(has_drift(found));
}

}  // namespace
}  // namespace braggbench::test
