// Widths that a list lacks, estimated from noisy frames that were drawn with known ones.
#include "experiment/dials/widths/spot_widths.hpp"

#include <numbers>
#include <random>

#include <gmock/gmock.h>

#include "experiment/nanobragg/flags.hpp"
#include "reference/spot_finding.hpp"

namespace braggbench::expt {
namespace {

constexpr int kDrawnSide = 256;

struct DrawnSpots {
  double width_deg = 0.1;  // sigma_m
  double step_deg = 0.2;
  double mean_counts = 1500;
  double background = 2;
  double sigma_px = 1;
  double z_error_frames = 0;  // the spread of the true centres about the predictions
  double node_deg_per_A = 0;  // times d, it adds to the width in quadrature
};

Experiment drawn_crystal() {
  Panel panel;
  panel.origin_mm = {-32, 32, -70};
  panel.fast = Vector3d::UnitX();
  panel.slow = -Vector3d::UnitY();
  panel.pixel_mm = {0.25, 0.25};
  panel.fast_count = panel.slow_count = kDrawnSide;
  panel.trusted_range = {0, 1e6};
  return {0,
          {-Vector3d::UnitZ(), Vector3d::UnitY(), 0.9},
          std::make_shared<Detector>(std::vector{panel}),
          {Vector3d(21, 24, 27).asDiagonal() * turn_xyz({0.3, 0.7, 1.1}), "P 1"},
          {},
          {{}}};
}

// Draws `truth`, and estimates the widths of `lacking` from those frames.
Experiment estimated(const Experiment& truth, const Experiment& lacking, const DrawnSpots& spots) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): a failure must recur
  constexpr std::size_t kPixels = kDrawnSide * kDrawnSide;
  std::vector<double> means(truth.images.size() * kPixels, spots.background);
  for (const Prediction& spot : predict(truth, {})) {
    const double counts = spots.mean_counts * std::exponential_distribution<>()(random);
    const double z = spot.z + spots.z_error_frames * std::normal_distribution<>()(random);
    const double width_deg = std::hypot(spots.width_deg, spots.node_deg_per_A * spot.d_A);
    const double k = std::abs(spot.zeta * spots.step_deg) / (std::numbers::sqrt2 * width_deg);
    const Eigen::Array2i centre = spot.hit.point_px.cast<int>();
    const int reach = static_cast<int>(4 * spots.sigma_px);
    const Eigen::Array2i low = (centre - reach).max(0);
    const Eigen::Array2i high = (centre + reach).min(kDrawnSide - 1);
    for (std::size_t frame = 0; frame < truth.images.size(); ++frame) {
      const double share =
          truth.scan ? (std::erf(k * (frame + 1 - z)) - std::erf(k * (frame - z))) / 2 : 1;
      const double variance = 2 * spots.sigma_px * spots.sigma_px;
      for (int y = low.y(); y <= high.y() && share > 1e-6; ++y) {
        for (int x = low.x(); x <= high.x(); ++x) {
          const double squared = (Vector2d(x + 0.5, y + 0.5) - spot.hit.point_px).squaredNorm();
          means[frame * kPixels + y * kDrawnSide + x] +=
              counts * share * std::exp(-squared / variance) / (std::numbers::pi * variance);
        }
      }
    }
  }
  std::vector<std::int32_t> pixels;
  pixels.reserve(means.size());
  for (const double mean : means) pixels.push_back(std::poisson_distribution<>(mean)(random));

  std::vector experiments{lacking};
  const Recording recording = group_by_images(experiments).front();
  const SpotSearch search{
      {{{{-32, 32, -70}, {0.25, 0, 0}, {0, -0.25, 0}, 0, kDrawnSide, kDrawnSide, 0, 1000000}},
       static_cast<std::uint32_t>(truth.images.size()),
       truth.scan.has_value()},
      [&](std::uint32_t frame, std::span<std::int32_t> to) {
        std::copy_n(pixels.begin() + frame * kPixels, kPixels, to.begin());
      },
      {},
      [](const SpotFinding& problem) { return reference::find_spots(problem.view()); }};
  estimate_spot_widths(recording, search, experiments);
  return experiments.front();
}

Experiment estimated_sweep(const DrawnSpots& spots, std::size_t frame_count = 60) {
  Experiment lacking = drawn_crystal();
  lacking.scan = {Vector3d::UnitX(), 0, spots.step_deg / kDegreesPerRadian};
  lacking.images.resize(frame_count);
  Experiment truth = lacking;
  truth.scan->sigma_m_rad = spots.width_deg / kDegreesPerRadian;
  return estimated(truth, lacking, spots);
}

double estimated_width_deg(const DrawnSpots& spots, std::size_t frame_count = 60) {
  return estimated_sweep(spots, frame_count).scan->sigma_m_rad * kDegreesPerRadian;
}

TEST(RockingWidth, IsFoundFromFarBelowAFramesWidthToFarAbove) {
  for (const auto& [width_deg, step_deg] : std::vector<std::pair<double, double>>{
           {0.02, 0.5}, {0.1, 1}, {0.1, 0.3}, {0.2, 0.2}, {0.3, -0.1}, {0.6, 0.1}}) {
    const double ratio = estimated_width_deg({width_deg, step_deg}) / width_deg;
    EXPECT_NEAR(ratio, 1, 0.04) << width_deg << " in steps of " << step_deg;
  }
}

TEST(RockingWidth, DoesNotShrinkWhereTheThresholdCutsTheTails) {
  EXPECT_NEAR(estimated_width_deg({0.3, 0.2, 500, 20}), 0.3, 0.02);
  EXPECT_NEAR(estimated_width_deg({0.3, 0.2, 60, 0.02}), 0.3, 0.02);
  EXPECT_NEAR(estimated_width_deg({0.3, 0.2, 4000, 2, 2.5}), 0.3, 0.02);
}

// Else the frames that are summed would miss a part of the spot.
TEST(RockingWidth, TakesInTheErrorsOfThePredictions) {
  EXPECT_NEAR(estimated_width_deg({0.1, 0.2, 1500, 2, 1, 0.5}), 0.125, 0.012);
}

TEST(RockingWidth, IsNotWidenedByNeighboursInADenseLattice) {
  Experiment lacking = drawn_crystal();
  lacking.crystal.direct_A *= 2.6;
  lacking.scan = {Vector3d::UnitX(), 0, 0.5 / kDegreesPerRadian};
  lacking.images.resize(20);
  Experiment truth = lacking;
  truth.scan->sigma_m_rad = 0.15 / kDegreesPerRadian;
  EXPECT_NEAR(estimated(truth, lacking, {0.15, 0.5}).scan->sigma_m_rad * kDegreesPerRadian, 0.15,
              0.015);
}

TEST(RockingWidth, GrowsWithDWhereDomainsAreSmall) {
  const Experiment sweep = estimated_sweep({0.1, 0.3, 1500, 2, 1, 0, 0.05});
  int inner = 0;
  for (const Prediction& found : predict(sweep, {})) {
    if (found.z < 0 || found.z > 60) continue;
    const double k = std::abs(found.zeta) * 0.3 / std::hypot(0.1, 0.05 * found.d_A) / std::sqrt(2);
    const double recorded =
        (std::erf(k * (found.end_frame - found.z)) - std::erf(k * (found.first_frame - found.z))) /
        2;
    ASSERT_NEAR(found.partiality, recorded, 0.02) << found.d_A;
    inner += found.d_A > 7 ? 1 : 0;
  }
  EXPECT_GE(inner, 5);
}

TEST(RockingWidth, NeedsSpotsAndTwoImages) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  EXPECT_THAT(
      [] {
        estimated_width_deg({0.1, 0.2, 0}, 10);
      },
      ThrowsMessage<InputError>(HasSubstr("too few strong spots")));
  EXPECT_THAT(
      [] {
        estimated_width_deg({0.1, 2}, 1);
      },
      ThrowsMessage<InputError>(HasSubstr("two images")));
}

TEST(MosaicBlocks, PredictEverySpotOfAStillAndNotManyMore) {
  for (const auto& [half_mosaicity_rad, domain_size_A] :
       std::vector<std::pair<double, double>>{{0.025, 1e5}, {0.001, 250}, {0.012, 500}}) {
    Experiment truth = drawn_crystal();
    truth.crystal.half_mosaicity_rad = half_mosaicity_rad;
    truth.crystal.domain_size_A = domain_size_A;
    const std::vector<Prediction> drawn = predict(truth, {});
    const std::vector<Prediction> found = predict(estimated(truth, drawn_crystal(), {}), {});
    const auto is_before = [](const auto& a, const auto& b) { return a.index < b.index; };
    ASSERT_GT(drawn.size(), 30U);
    EXPECT_TRUE(std::includes(found.begin(), found.end(), drawn.begin(), drawn.end(), is_before));
    EXPECT_LT(found.size(), 1.7 * drawn.size());
  }
}

TEST(MosaicBlocks, AreThoseOfDialsWithoutSpots) {
  Experiment truth = drawn_crystal();
  truth.crystal.half_mosaicity_rad = 0;
  truth.crystal.domain_size_A = 1e9;
  EXPECT_EQ(estimated(truth, drawn_crystal(), {}).crystal.half_mosaicity_rad / 2, 0.0015);
}

}  // namespace
}  // namespace braggbench::expt
