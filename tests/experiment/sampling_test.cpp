// Grids, sources and random numbers, which must be nanoBragg's for a seed to give the same image.
#include <algorithm>

#include "experiment/nanobragg/mosaic.hpp"
#include "experiment/nanobragg/step_grids.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

using testing::DoubleEq;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FieldsAre;

TEST(Grids, RotationIsCompletedFromWhatIsGiven) {
  EXPECT_THAT(rotation_grid({}), FieldsAre(0, 0, 1U));
  EXPECT_THAT(rotation_grid({3, {}, {}}), FieldsAre(3, 1.5, 2U));
  EXPECT_THAT(rotation_grid({{}, 2, 7}), FieldsAre(2, 2, 2U));
  EXPECT_THAT(rotation_grid({5, 2, {}}), FieldsAre(5, 2, 3U));
  EXPECT_THAT(rotation_grid({6, {}, 3}), FieldsAre(6, 2, 3U));
  EXPECT_THAT(rotation_grid({6, 1, 3}), FieldsAre(6, 1, 3U));
  EXPECT_DOUBLE_EQ(rotation_grid({{}, {}, 4}).step * kDegreesPerRadian, 0.25);
}

TEST(Grids, SourcesAreCompletedFromWhatIsGiven) {
  EXPECT_THAT(source_grid({}), FieldsAre(0, 0, 1U));
  EXPECT_THAT(source_grid({0, 1, 5}), FieldsAre(0, 0, 1U));
  EXPECT_THAT(source_grid({3, {}, {}}), FieldsAre(3, 3, 2U));
  EXPECT_THAT(source_grid({{}, 2, 7}), FieldsAre(2, 2, 2U));
  EXPECT_THAT(source_grid({{}, {}, 4}), FieldsAre(1, 0.25, 4U));
  EXPECT_THAT(source_grid({5, 2, {}}), FieldsAre(5, 2, 3U));
  EXPECT_THAT(source_grid({6, {}, 3}), FieldsAre(6, 3, 3U));
  EXPECT_THAT(source_grid({6, {}, 1}), FieldsAre(6, 6, 2U));
}

TEST(Grids, OnlyThePhysicalModelSamplesTheMiddleOfAStep) {
  const auto first_phi_deg = [](Model model) {
    return spots_with("-phi 10 -osc 2", model).crystal.settings.first_phi_rad * kDegreesPerRadian;
  };
  EXPECT_DOUBLE_EQ(first_phi_deg(Model::physical), 10.5);
  EXPECT_DOUBLE_EQ(first_phi_deg(Model::nanobragg), 10);
}

// Every SMV header of a still says OSC_RANGE=0, and so sets -osc 0.
TEST(Grids, ARangeOfZeroHalvesNanobraggsWater) {
  const double water = spots_with("-water 10").settings.water_per_pixel;
  ASSERT_GT(water, 0);
  EXPECT_DOUBLE_EQ(spots_with("-water 10 -osc 0").settings.water_per_pixel, water / 2);
  EXPECT_DOUBLE_EQ(spots_with("-water 10 -osc 0 -phisteps 1").settings.water_per_pixel, water);
}

TEST(Sources, ARoundBeamLosesItsCorners) {
  EXPECT_EQ(spots_with("-divergence 2 -divsteps 3").beam.sources.size(), 5U);
  EXPECT_EQ(spots_with("-divergence 2 -divsteps 3 -square_div").beam.sources.size(), 9U);
}

TEST(Sources, EachModelWeighsThemItsOwnWay) {
  const Workspace space;
  space.write("sources.txt", "-10 0 0 1 1e-10\n-10 0 0 3\n");
  const auto weights = [&](Model model) {
    const Beam beam = spots_with("-sourcefile " + space.path("sources.txt").string(), model).beam;
    return std::array{beam.sources.at(0).weight, beam.sources.at(1).weight};
  };
  EXPECT_THAT(weights(Model::physical), ElementsAre(0.25, 0.75));
  EXPECT_THAT(weights(Model::nanobragg), ElementsAre(0.5, 0.5));
  EXPECT_THAT(weights(Model::cctbx), ElementsAre(1, 3));
}

TEST(Sources, DispersionSpansItsWholeRange) {
  const Beam beam = spots_with("-lambda 2 -dispersion 10 -dispsteps 3").beam;
  std::vector<double> wavelengths_A(beam.sources.size());
  std::transform(beam.sources.begin(), beam.sources.end(), wavelengths_A.begin(),
                 [](const bb_source& source) { return source.wavelength_A; });
  EXPECT_THAT(wavelengths_A, ElementsAre(DoubleEq(1.9), DoubleEq(2), DoubleEq(2.1)));
}

TEST(RandomNumbers, TheDefaultSeedGivesNanobraggsSequence) {
  ShuffledMinimalStandard random(12345678);
  for (const float expected : {0.76598930F, 0.023453664F, 0.58972663F}) {
    EXPECT_EQ(static_cast<float>(random.next()), expected);
  }
}

TEST(RandomNumbers, DomainsAreNanobraggs) {
  const std::vector<double> domains = spots_with("-mosaic 2").crystal.domains;
  ASSERT_EQ(domains.size(), 10U * 9);
  EXPECT_TRUE(Matrix3d(domains.data()).isIdentity(0));
  constexpr double kLastDigit = 1e-9;
  EXPECT_THAT((std::array{domains[9], domains[10], domains[11]}),
              ElementsAre(DoubleNear(0.999454781, kLastDigit), DoubleNear(-0.031889104, kLastDigit),
                          DoubleNear(0.008557209, kLastDigit)));
}

TEST(RandomNumbers, TheSpreadIsTheLargestAngle) {
  const std::vector<double> domains = spots_with("-mosaic 2 -mosaic_domains 500").crystal.domains;
  double largest_deg = 0;
  for (std::size_t first = 0; first < domains.size(); first += 9) {
    const double angle_rad = Eigen::AngleAxisd(Matrix3d(&domains[first])).angle();
    largest_deg = std::max(largest_deg, kDegreesPerRadian * angle_rad);
  }
  EXPECT_LE(largest_deg, 2 * (1 + 1e-7));  // the angle is a float
  EXPECT_GT(largest_deg, 1.99);
}

}  // namespace
}  // namespace braggbench::test
