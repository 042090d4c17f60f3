// Patterns, on outputs that are right but for one planted kind of error; and shrinking.
#include <algorithm>
#include <functional>

#include <gmock/gmock.h>

#include "tests/helpers/problems.hpp"
#include "validate/cases.hpp"
#include "validate/diagnosis/evidence.hpp"
#include "validate/diagnosis/shrink.hpp"
#include "validate/tightness.hpp"

namespace braggbench::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class TwoPanels : public testing::Test {
 protected:
  static constexpr int kWidth = 24;
  static constexpr int kHeight = 17;

  static Simulation two_panels() {
    Simulation simulation = simulation_from(
        "-cell 23 29 34 81 97 106 -default_F 40 -N 5 -misset 21 -33 48 -detpixels_f 24 "
        "-detpixels_s 17 -pixel 1 -oversample 1");
    bb_panel second = simulation.detector.panels.front();
    second.origin_m[1] += 0.03;
    simulation.detector.add_panel(second);
    return simulation;
  }

  [[nodiscard]] double right(int panel, int fast, int slow) const {
    return right_image.at((panel * kHeight + slow) * kWidth + fast);
  }

  // Of the image whose pixels are value(panel, fast, slow).
  std::vector<std::string> patterns_of(const std::function<double(int, int, int)>& value) {
    for (int n = 0; n < std::ssize(image); ++n)
      image[n] = value(n / kWidth / kHeight, n % kWidth, n / kWidth % kHeight);
    return find_patterns(gather_evidence(judge, as_candidate(image)).value());
  }

  const SharedProblem owner = problem_from(two_panels());
  const Problem& problem = *owner;
  const std::vector<double> right_image =
      solve(WorkingPort("reference", "simulation", {}), problem);
  std::vector<double> image = right_image;
  Judge judge{problem, {}};
};

TEST_F(TwoPanels, GiveNoEvidenceWhenRight) {
  EXPECT_FALSE(gather_evidence(judge, as_candidate(image)).has_value());
}

TEST_F(TwoPanels, ShowAConstantFactorOrOffset) {
  EXPECT_THAT(patterns_of([&](int p, int i, int j) { return 0.25 * right(p, i, j); }),
              ElementsAre("a constant factor: found = 0.25 x expected"));
  EXPECT_THAT(patterns_of([&](int p, int i, int j) { return (1 + 3e-7) * right(p, i, j); }),
              ElementsAre("a constant factor: found = (1 +3e-07) x expected"));
  EXPECT_THAT(patterns_of([&](int p, int i, int j) { return right(p, i, j) + 40; }),
              ElementsAre("a constant offset: found = expected +40"));
}

TEST_F(TwoPanels, ShowWhereTheirPixelsWent) {
  EXPECT_THAT(patterns_of([&](int p, int i, int j) { return right(p, std::max(i - 1, 0), j); }),
              ElementsAre(HasSubstr("moved by (+1, +0) pixels")));
  EXPECT_THAT(patterns_of([&](int p, int i, int j) { return right(p, i, kHeight - 1 - j); }),
              ElementsAre(HasSubstr("slow runs backwards")));
  EXPECT_THAT(patterns_of([&](int p, int i, int j) {
                const int element = j * kWidth + i;
                return right(p, element / kHeight, element % kHeight);
              }),
              ElementsAre(StartsWith("a transpose")));
}

TEST_F(TwoPanels, ShowWhichPartIsWrong) {
  const auto spoilt_if = [&](auto is_spoilt) {
    return patterns_of(
        [&](int p, int i, int j) { return right(p, i, j) * (is_spoilt(p, i, j) ? 2 + i + j : 1); });
  };
  EXPECT_THAT(spoilt_if([](int p, int, int) { return p == 0; }),
              Contains("one panel: only panel 0 is wrong"));
  EXPECT_THAT(spoilt_if([](int, int i, int) { return i == kWidth - 1; }),
              Contains(StartsWith("the edge")));
  EXPECT_THAT(spoilt_if([](int p, int, int j) { return p == 1 && j > 9; }),
              Contains(HasSubstr("nothing is wrong before element 648 of 816")));
  const double faint = 1e-6 * *std::max_element(right_image.begin(), right_image.end());
  EXPECT_THAT(spoilt_if([&](int p, int i, int j) { return right(p, i, j) < faint; }),
              ElementsAre(StartsWith("weak values only")));
}

TEST_F(TwoPanels, ShowNoPatternInScatteredErrors) {
  EXPECT_THAT(patterns_of([&](int p, int i, int j) {
                return right(p, i, j) * (1 + 1e-8 * ((7 * i + 3 * j + p) % 5));
              }),
              IsEmpty());
}

TEST_F(TwoPanels, ShowADifferenceBetweenRunsOnlyIfThereIsOne) {
  image[100] *= 2;
  const Candidate wrong = as_candidate(image);
  const Candidate other = as_candidate(right_image);
  const auto differs = Contains(HasSubstr("differ between two runs"));
  EXPECT_THAT(find_patterns(gather_evidence(judge, wrong, &other).value()), differs);
  EXPECT_THAT(find_patterns(gather_evidence(judge, wrong, &wrong).value()), testing::Not(differs));
}

TEST_F(TwoPanels, ListTheWorstFirstAndNameTheClassThatWouldPass) {
  image[30] *= 1 + 1e-9;
  image[kWidth * kHeight + 2] *= 1 + 1e-6;
  const Candidate candidate = as_candidate(image);
  EXPECT_THAT(
      explain(judge, candidate, gather_evidence(judge, candidate).value()),
      ElementsAre(AllOf(HasSubstr("expected"), HasSubstr("found"), HasSubstr("bound")),
                  StartsWith("pixel (2, 0) of panel 1"), StartsWith("pixel (6, 1) of panel 0"),
                  HasSubstr("it would pass as mixed")));
}

TEST(Tightness, CountsOnlyEvenRangesThatExcludeZero) {
  using reference::Estimate;
  Tightness tightness;
  tightness.add({0, 5, Estimate::exact(5)});
  tightness.add({1, 0, {1, 0, 2}});
  tightness.add({2, 9, {1, 0.999, 9}});
  tightness.add({2, 9, Estimate::exact(8).or_else(Estimate::within(8, 1))});
  EXPECT_TRUE(tightness.is_all_exact());
  tightness.add({3, 64.25, Estimate::within(64, 1)});
  tightness.add({4, 8, Estimate::within(8, 2)});
  EXPECT_EQ(tightness.most_bound_used(), 0.25);
  EXPECT_EQ(tightness.error_caught_in(0), 1.0 / 64);
  EXPECT_EQ(tightness.error_caught_in(1), 1.0 / 4);
}

SharedProblem problem_of_case(const std::string& name) {
  return build_case(find_case(name)).problem;
}

TEST(Shrinking, EndsAtTheLeastSizeAndFeaturesThatFail) {
  const Simulation large = simulation_from(
      "-cell 23 29 34 81 97 106 -default_F 40 -N 5 -round_xtal -detpixels_f 70 -detpixels_s 9 "
      "-oversample 3 -dmin 2 -mosaic 1 -mosaic_domains 4 -dispersion 1 -dispsteps 5");
  const auto fails = [](const Problem& problem) {
    const auto& simulation = problem.as<Simulation>();
    return simulation.detector.panels[0].fast_count > 32 && simulation.settings.dmin_A > 0;
  };
  const Shrunk shrunk = shrink(problem_from(large), fails, 600);
  EXPECT_TRUE(shrunk.is_finished);
  EXPECT_THAT(shrunk.sizes, ElementsAre("33 columns"));
  EXPECT_THAT(shrunk.features, ElementsAre("a resolution limit"));
  EXPECT_FALSE(shrink(problem_from(large), fails, -1).is_finished);
}

TEST(Shrinking, CropsWithoutMovingWhatIsLeft) {
  const SharedProblem whole = problem_of_case("panels");
  const WorkingPort port("reference", "simulation", {});
  const std::vector<double> image = solve(port, *whole);
  const double brightest = *std::max_element(image.begin(), image.end());
  const auto has_brightest = [&](const Problem& problem) {
    return testing::Value(solve(port, problem),
                          Contains(testing::DoubleNear(brightest, 1e-9 * brightest)));
  };
  EXPECT_EQ(shrink(whole, has_brightest, 600).problem->as<Simulation>().detector.pixel_count(), 1U);
}

// Otherwise a port would be blamed for a problem that breaks its interface's promises.
TEST(Shrinking, OffersOnlyValidProblems) {
  for (const std::string_view kernel : kernel_names()) {
    for (std::uint32_t number = 1; number <= 6; ++number) {
      SCOPED_TRACE(random_case_name(kernel, 5, number));
      std::uint32_t trials = 0;
      const auto fails_now_and_then = [&](const Problem& problem) {
        EXPECT_NO_THROW(problem.require_valid());
        return ++trials % 3 == number % 3;
      };
      EXPECT_TRUE(
          shrink(problem_of_case(random_case_name(kernel, 5, number)), fails_now_and_then, 600)
              .is_finished);
    }
  }
}

}  // namespace
}  // namespace braggbench::test
