// The judge on outputs that are right but for one planted error.
#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

#include <gmock/gmock.h>

#include "model/noise.hpp"
#include "reference/simulation.hpp"
#include "tests/helpers/problems.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class SmallImage : public testing::Test {
 protected:
  [[nodiscard]] Verdict judged(Precision precision, JudgeOptions options = {}) const {
    return Judge(problem, options)(as_candidate(image, precision));
  }

  const SharedProblem owner = problem_from(
      simulation_from("-cell 23 29 34 81 97 106 -default_F 40 -N 5 -misset 21 -33 48 "
                      "-detpixels_f 20 -detpixels_s 9 -pixel 1 -oversample 1 -roi 0 18 0 8"));
  const Problem& problem = *owner;
  std::vector<double> image = solve(WorkingPort("reference", "simulation", {}), problem);
};

TEST_F(SmallImage, PassesOnTheBoundAndFailsJustOutsideIt) {
  const std::size_t element = 2 * 20 + 3;
  const reference::Estimate bound =
      reference::Simulation(problem.view_as<Simulation>(), reference::kFp64)(element);
  for (const double end : {bound.low, bound.high}) {
    image[element] = end;
    EXPECT_EQ(judged(Precision::fp64).status, Status::pass);
    image[element] = std::nextafter(end, end > bound.value ? INFINITY : -INFINITY);
    const Verdict verdict = judged(Precision::fp64);
    EXPECT_EQ(verdict.status, Status::fail);
    EXPECT_EQ(verdict.wrong, 1U);
    EXPECT_EQ(verdict.checked, image.size());
    EXPECT_THAT(verdict.reason, HasSubstr("pixel (3, 2)"));
  }
}

TEST_F(SmallImage, IsHeldToTheClassThatItDeclares) {
  for (double& pixel : image) pixel *= 1 + 1e-7;
  EXPECT_EQ(judged(Precision::fp64).status, Status::fail);
  const Verdict verdict = judged(Precision::mixed);
  EXPECT_EQ(verdict.status, Status::pass);
  EXPECT_NEAR(verdict.rel_l2.value_or(0), 1e-7, 1e-14);
}

TEST_F(SmallImage, FailsOnItsL2ErrorAloneWhereThatIsLimited) {
  for (double& pixel : image) pixel *= 1 + 3e-6;
  EXPECT_EQ(judged(Precision::mixed).status, Status::pass);
  EXPECT_THAT(judged(Precision::mixed, {.limit_l2 = true}).reason, HasSubstr("relative L2"));
}

TEST_F(SmallImage, FailsWithAnythingInAMaskedPixel) {
  ASSERT_EQ(image[19], 0);
  image[19] = 1e-300;
  EXPECT_EQ(judged(Precision::fp32).status, Status::fail);
}

TEST_F(SmallImage, FailsWithANegativeOrInfinitePixel) {
  for (const double value : {-image[0], HUGE_VAL, -HUGE_VAL}) {
    image[0] = value;
    EXPECT_EQ(judged(Precision::fp32).status, Status::fail) << value;
  }
}

TEST(Counts, MustMatchExactly) {
  const SharedProblem problem = problem_from(Noise{{0.5, 30, 1e9}, {1, 0}});
  std::vector<double> counts = solve(WorkingPort("reference", "noise", {}), *problem);
  Judge judge(*problem, {});
  EXPECT_EQ(judge(as_candidate(counts, Precision::fp32)).status, Status::pass);
  counts.back() += 1;
  EXPECT_EQ(judge(as_candidate(counts, Precision::fp32)).status, Status::fail);
}

// Of exafel's detector, and wider than any of its spots' cores.
constexpr std::int64_t kWidth = 3000;
constexpr std::int64_t kSpotRadius = 12;

Elements pixels_around(std::int64_t element) {
  const std::int64_t i = element % kWidth;
  const std::int64_t j = element / kWidth;
  Elements pixels;
  for (auto row = std::max<std::int64_t>(j - kSpotRadius, 0);
       row <= std::min(j + kSpotRadius, kWidth - 1); ++row) {
    for (auto column = std::max<std::int64_t>(i - kSpotRadius, 0);
         column <= std::min(i + kSpotRadius, kWidth - 1); ++column) {
      pixels.push_back(row * kWidth + column);
    }
  }
  return pixels;
}

// The brightest pixel of each spot above `floor`, weakest first.
std::vector<std::int64_t> spot_peaks(const std::vector<double>& image, double floor) {
  std::vector<std::int64_t> peaks;
  for (std::int64_t element = 1; element + 1 < std::ssize(image); ++element) {
    const auto outshines = [&](std::uint64_t other) { return image[other] > image[element]; };
    if (image[element] <= floor || outshines(element - 1) || outshines(element + 1)) continue;
    const Elements around = pixels_around(element);
    if (std::none_of(around.begin(), around.end(), outshines)) peaks.push_back(element);
  }
  std::sort(peaks.begin(), peaks.end(), [&](auto a, auto b) { return image[a] < image[b]; });
  return peaks;
}

// One test, since the image and the reference's sample take seconds to make.
TEST(SampledImage, FailsWithOneWeakSpotDroppedOrOneStrayValue) {
  const BuiltCase exafel = build_case(find_case("exafel"));
  std::vector<double> image = solve(WorkingPort("openmp:tuned", "simulation", {}), *exafel.problem);
  ASSERT_EQ(std::ssize(image), kWidth * kWidth);
  Judge judge(*exafel.problem, {.limit_l2 = true});
  const Verdict intact = judge(witnessed_by(image, as_candidate(image)));
  ASSERT_EQ(intact.status, Status::pass) << intact.reason;
  ASSERT_LT(intact.checked, intact.elements / 100);

  std::list<std::vector<double>> copies;
  const auto status_with = [&](const Elements& pixels, double value) {
    std::vector<double> saved;
    saved.reserve(pixels.size());
    for (const std::uint64_t pixel : pixels) saved.push_back(std::exchange(image[pixel], value));
    // This witness shares the error, so the sample alone must find it.
    const std::vector<double>& shared = copies.emplace_back(image);
    const Status status = judge(witnessed_by(shared, as_candidate(image))).status;
    copies.back() = std::vector<double>();
    for (std::size_t n = 0; n < pixels.size(); ++n) image[pixels[n]] = saved[n];
    return status;
  };
  // Too weak for the limit on the L2 error to notice, but above what this case lets a port skip.
  const double brightest = *std::max_element(image.begin(), image.end());
  const std::vector<std::int64_t> peaks = spot_peaks(image, 1e-12 * brightest);
  ASSERT_GT(peaks.size(), 100U);
  for (std::size_t rank = 0; rank < 8; ++rank) {
    EXPECT_EQ(status_with(pixels_around(peaks[rank]), 0), Status::fail)
        << "the spot at element " << peaks[rank];
  }
  for (const double stray : {brightest, -1e-20, std::nan("")}) {
    EXPECT_EQ(status_with({1'234'567}, stray), Status::fail) << stray;
  }
}

}  // namespace
}  // namespace braggbench::test
