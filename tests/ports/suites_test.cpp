// Our ports, through the harness itself.
#include <gmock/gmock.h>

#include "datasets/case_file.hpp"
#include "tests/helpers/on_port.hpp"
#include "tests/helpers/outside_data.hpp"
#include "tests/helpers/results.hpp"

namespace braggbench::test {
namespace {

void expect_quick_suite_passes(const Workspace& workspace, const std::string& port) {
  const Outcome outcome = workspace.run("validate --suite quick --json result.json --port", {port});
  ASSERT_EQ(outcome.status, 0) << outcome;
  Words tuned_cases;
  for (const ResultEntry& entry : entries_of(workspace.read("result.json"))) {
    const bool may_decline =
        entry.variant.starts_with("gridded") && !entry.case_name.starts_with("sum-dense-");
    if (may_decline && entry.status == "unsupported") continue;
    EXPECT_EQ(entry.status, "pass") << entry.case_name << " on " << entry.variant;
    if (entry.variant == "tuned") tuned_cases.push_back(entry.case_name);
  }
  for (const Case& source : built_in_cases()) {
    if (!source.is_in("quick")) continue;
    EXPECT_THAT(tuned_cases, testing::Contains(source.name));
  }
}

TEST(TunedOpenMp, PassesTheQuickSuite) { expect_quick_suite_passes({}, "openmp:tuned"); }

using InstructionSet = testing::TestWithParam<std::string>;

TEST_P(InstructionSet, PassesTheQuickSuite) {
  Workspace workspace;
  workspace.environment = {{"BRAGGBENCH_SIMD", GetParam()}};
  const bool is_supported =
      workspace.run("list ports").out.find("available, " + GetParam()) != std::string::npos;
  if (!is_supported && GetParam() != "generic") GTEST_SKIP() << "this processor lacks it";
  ASSERT_TRUE(is_supported);
  expect_quick_suite_passes(workspace, "openmp");
}

INSTANTIATE_TEST_SUITE_P(OpenMp, InstructionSet, testing::Values("generic", "avx2", "avx512"),
                         port_label);

using GpuPort = OnPort;

TEST_P(GpuPort, PassesTheQuickSuite) { expect_quick_suite_passes({}, GetParam()); }

INSTANTIATE_TEST_SUITE_P(Ports, GpuPort, testing::Values("cuda", "hip"), port_label);

using KokkosPort = OnPort;

TEST_P(KokkosPort, PassesTheQuickSuite) { expect_quick_suite_passes({}, GetParam()); }

INSTANTIATE_TEST_SUITE_P(Ports, KokkosPort,
                         testing::Values("kokkos-serial", "kokkos-openmp", "kokkos-threads",
                                         "kokkos-cuda", "kokkos-hip"),
                         port_label);

using RandomProblem = OnPort;

TEST_P(RandomProblem, RaisesNoFalseAlarm) {
  const Workspace workspace;
  const Outcome outcome =
      workspace.run("validate --random 36 --seed 7 --json result.json --port", {GetParam()});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const std::vector<ResultEntry> entries = entries_of(workspace.read("result.json"));
  const auto is_pass = [](const ResultEntry& entry) { return entry.status == "pass"; };
  EXPECT_GE(std::count_if(entries.begin(), entries.end(), is_pass), 18 * 34);  // 18 variants
}

// In these, hot pixels put a window's first mean far from its level.
TEST_P(RandomProblem, KeepsTheDigitsOfAWindowsNoise) {
  const Outcome outcome = Workspace().run(
      "validate --case random-integration-3-252 --case random-integration-4-206 --port",
      {GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

constexpr const char* kCrowdedStills = R"(format_version = 1
kernel = "indexing"
cell = [33, 33, 56, 90, 90, 120]
dmin = 2.3
wavelength = 0.8
crystals = [3, 3]
spots = [240, 300]
false_fraction = 0.3
cell_error = 0.008
)";

// In one frame of each, a first fit tilts the axis that lies near the beam.
TEST_P(RandomProblem, FindsALatticeWithAnAxisAlongTheBeam) {
  const Workspace workspace;
  workspace.write("crowded.toml", std::string(kCrowdedStills) + "frames = 18\n");
  const Outcome outcome = workspace.run(
      "validate --case random-indexing-1-484 --case crowded.toml --port", {GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

// On the last frame, the first search finds a lattice that has only a part of a crystal's spots.
TEST(CrowdedStills, APartialLatticeIsReplacedInAFullAnswer) {
  const Workspace workspace;
  workspace.write("crowded.toml", std::string(kCrowdedStills) + "frames = 454\nseed = 7\n");
  const Outcome outcome = workspace.run("validate --case crowded.toml --port openmp:tuned");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Ports, RandomProblem,
                         testing::Values("openmp", "kokkos-serial", "kokkos-openmp", "cuda", "hip",
                                         "kokkos-cuda"),
                         port_label);

TEST(RandomSums, OfOneOrTwoIndicesCanTestTheMixedClass) {
  const Outcome outcome = Workspace().run(
      "validate --case random-direct_sum-1-24 --case random-direct_sum-1-86 --port openmp:mixed");
  EXPECT_THAT(outcome.out, testing::EndsWith("\n2 passed, 0 failed\n"));
}

using DarkBeam = OnPort;

TEST_P(DarkBeam, GivesABlankImage) {
  const Workspace workspace;
  workspace.write("dark.toml", R"(model = "cctbx"
flags = "-cell 9 9 9 90 90 90 -default_F 5 -N 5 -nointerpolate -detpixels 8"
sources = [{direction = [0, 0, -1], wavelength_A = 1, weight = 0}])");
  const Outcome outcome = workspace.run("simulate --case dark.toml --port", {GetParam()});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(workspace.read("floatimage.bin"), std::string(sizeof(float) * 8 * 8, '\0'));
}

INSTANTIATE_TEST_SUITE_P(Ports, DarkBeam,
                         testing::Values("openmp", "kokkos-serial", "cuda", "hip", "openmp-target",
                                         "sycl"),
                         port_label);

using RealData = OnPort;

TEST_P(RealData, Passes) {
  if (folder_named_by("BRAGGBENCH_DATA").empty()) {
    GTEST_SKIP() << "set BRAGGBENCH_DATA to the folder of real data";
  }
  Workspace workspace;
  workspace.environment = {{"BRAGGBENCH_DATA", folder_named_by("BRAGGBENCH_DATA")}};
  const Outcome outcome = workspace.run("validate --case measured-background --port", {GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Ports, RealData, testing::Values("openmp", "cuda"), port_label);

}  // namespace
}  // namespace braggbench::test
