// Layers of amorphous material, and the built-in curves beside measured ones.
#include "experiment/nanobragg/materials.hpp"

#include <algorithm>
#include <cmath>

#include "tests/helpers/inputs.hpp"
#include "tests/helpers/outside_data.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

Scatterer scatterer_of(const std::string& text) {
  InputContext context;
  return build_scatterer(parse_layer(text), 1e-4, context);
}

// At the nodes of `ours`; `theirs` is interpolated linearly.
void expect_amplitudes_within(double share, const ScatteringCurve& ours,
                              const ScatteringCurve& theirs) {
  const std::vector<double>& nodes = theirs.nodes_per_A;
  for (std::size_t n = 0; ours.nodes_per_A[n] < nodes.back(); ++n) {
    const std::size_t above =
        std::upper_bound(nodes.begin(), nodes.end(), ours.nodes_per_A[n]) - nodes.begin();
    const double fraction =
        (ours.nodes_per_A[n] - nodes[above - 1]) / (nodes[above] - nodes[above - 1]);
    const double expected =
        std::lerp(theirs.amplitudes[above - 1], theirs.amplitudes[above], fraction);
    EXPECT_LT(std::abs(ours.amplitudes[n] / expected - 1), share) << "at " << ours.nodes_per_A[n];
  }
}

TEST(Materials, ALayerHoldsTheMoleculesInTheBeam) {
  const double grams = 1e-6;  // of water, in a cube of 0.1 mm
  EXPECT_NEAR(scatterer_of("water:0.1").molecules / (grams / 18 * kAvogadro), 1, 1e-14);
  EXPECT_NEAR(scatterer_of("water:0.2:3:36").molecules / (grams / 6 * kAvogadro), 1, 1e-14);
}

TEST(Materials, BadLayersAreRefused) {
  for (const char* text : {"water", "water:0", "water:1:1", "watr:1"}) {
    EXPECT_THAT(refusal_of([&] { scatterer_of(text); }), HasSubstr("--background"));
  }
  const Workspace space;
  space.write("oil.stol", "0 1\n0.2 2\n0.1 3\n");
  EXPECT_THAT(refusal_of([&] { scatterer_of(space.path("oil.stol").string() + ":1"); }),
              HasSubstr("line 3: the first column must increase"));
}

TEST(Materials, OnlyWatersTableMayLackItsDensityAndWeight) {
  const Workspace space;
  space.write("water.stol", "0 2.57\n0.16 8.0\n0.4 3.3\n");
  space.write("oil.stol", "0 20\n0.11 45\n0.4 15\n");
  EXPECT_EQ(scatterer_of(space.path("water.stol").string() + ":1").molecules,
            scatterer_of("water:1").molecules);
  EXPECT_THAT(refusal_of([&] { scatterer_of(space.path("oil.stol").string() + ":1"); }),
              HasSubstr("needs its material's density"));
}

TEST(Materials, AirScattersForwardsWithAllItsElectrons) {
  // The form factors' fits give Z to about 0.1 %.
  EXPECT_NEAR(air_curve().amplitudes.front(), std::sqrt(0.79 * 14 * 14 + 0.21 * 16 * 16), 0.02);
}

TEST(Materials, WaterHasItsRingNearThreeAngstrom) {
  const ScatteringCurve curve = water_curve();
  const auto peak = std::max_element(curve.amplitudes.begin(), curve.amplitudes.end());
  EXPECT_NEAR(0.5 / curve.nodes_per_A[peak - curve.amplitudes.begin()], 3.2, 0.15);
}

// The bounds are the differences that docs/kernels.md states.
TEST(Materials, BuiltInCurvesAreNearHoltons) {
  const std::filesystem::path folder = folder_named_by("BRAGGBENCH_DATA");
  if (folder.empty()) GTEST_SKIP() << "set BRAGGBENCH_DATA to compare with measured curves";
  const auto holtons = [&](const char* name) {
    return scatterer_of((folder / "backgrounds" / name).string() + ":1:1:18").curve;
  };
  expect_amplitudes_within(0.10, water_curve(), holtons("water.stol"));
  expect_amplitudes_within(0.04, air_curve(), holtons("air.stol"));
}

}  // namespace
}  // namespace braggbench::test
