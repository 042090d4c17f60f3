// `simulate --frames`. tests/dials/check_sweep.py has DIALS's view of the file.
#include <algorithm>
#include <cmath>
#include <csignal>
#include <map>
#include <numeric>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "formats/hdf5/hdf5.hpp"
#include "formats/images/frame_file.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

class SimulatedSweep : public testing::Test {
 protected:
  using Values = std::vector<double>;

  static constexpr std::size_t kPixels = 40UL * 30;
  static constexpr const char* kSimulate =
      "simulate --port openmp -cell 23 29 34 -default_F 100 -N 5 -oversample 1 -pixel 1 "
      "-detpixels_f 40 -detpixels_s 30 -distance 80 ";

  void simulate(const std::string& flags) const {
    const Outcome outcome = workspace.run(kSimulate + flags);
    EXPECT_EQ(outcome.status, 0) << flags << "\n" << outcome;
  }

  [[nodiscard]] Values dataset(const std::string& file,
                               const std::string& path = "/entry/data/data") const {
    const hdf5::Reader reader(workspace.path(file));
    for (const hdf5::FloatDataset& found : reader.float_datasets()) {
      if (found.path == path) return reader.read(found);
    }
    throw std::runtime_error(file + " has no " + path);
  }

  void expect_frame_is_image(std::size_t frame, const std::string& image_flags) const {
    simulate(image_flags + " --nexus image.h5");
    const Values image = dataset("image.h5");
    const Values sweep = dataset("sweep.h5");
    const double peak = *std::max_element(image.begin(), image.end());
    ASSERT_GT(peak, 0);
    ASSERT_GE(sweep.size(), (frame + 1) * kPixels);
    for (std::size_t n = 0; n < kPixels; ++n)
      ASSERT_NEAR(sweep[frame * kPixels + n], image[n], 1e-9 * peak) << image_flags;
  }

  Workspace workspace;
};

TEST_F(SimulatedSweep, EachFrameIsTheImageOfItsAngle) {
  for (const char* model : {"nanobragg", "physical", "cctbx"}) {
    const std::string flags = fmt::format(
        "--model {} -misset 21 -33 48 -osc 2 -phisteps 3 -polar 0.5 --background water:1e-6 ",
        model);
    simulate(flags + "-phi -3 --frames 4 --nexus sweep.h5");
    for (int frame = 0; frame < 4; ++frame)
      expect_frame_is_image(frame, flags + fmt::format("-phi {}", 2 * frame - 3));
  }
  const std::string phi = "/entry/sample/transformations/phi";
  EXPECT_THAT(dataset("sweep.h5", phi),
              testing::Pointwise(testing::DoubleNear(1e-12), {-3, -1, 1, 3}));
  EXPECT_THAT(dataset("sweep.h5", phi + "_end"),
              testing::Pointwise(testing::DoubleNear(1e-12), {-1, 1, 3, 5}));
}

TEST_F(SimulatedSweep, WritesOnlyTheFilesThatAreNamed) {
  workspace.write("F.hkl", "1 2 3 50\n");
  const std::string flags = "-hkl F.hkl -osc 1 --frames 2 --nexus /dev/null --nexus-noise sweep.h5";
  simulate(flags);
  EXPECT_THAT(workspace.file_names(), testing::ElementsAre("F.hkl", "sweep.h5"));
  simulate(flags + " -dump F.bin");
  EXPECT_THAT(workspace.file_names(), testing::ElementsAre("F.bin", "F.hkl", "sweep.h5"));
}

TEST_F(SimulatedSweep, TheCrystalDriftsEvenly) {
  const std::string flags = "--model physical -osc 1 -phisteps 2 ";
  simulate(flags + "--frames 2 --drift-misset -4,8,12 --drift-cell 4 --nexus sweep.h5");
  const Values ub = dataset("sweep.h5", "/entry/sample/ub_matrix");
  ASSERT_EQ(ub.size(), 18);
  EXPECT_NEAR(std::hypot(ub[9], ub[12], ub[15]), 1 / 23.69, 1e-12);
  expect_frame_is_image(0, flags + "-polar 1 -misset -1 2 3 -cell 23.23 29.29 34.34");
  expect_frame_is_image(1, flags + "-polar 1 -misset -3 6 9 -cell 23.69 29.87 35.02 -phi 1");
}

TEST_F(SimulatedSweep, GeneratedAmplitudesReachEveryFrame) {
  workspace.write("case.toml", "[structure_factors]\nseed = 3\n");
  const std::string flags = "--case case.toml -distance 30 -polar 1 -osc 45 -phisteps 2 ";
  simulate(flags + "--frames 3 --nexus sweep.h5");
  expect_frame_is_image(2, flags + "-phi 90");
}

TEST_F(SimulatedSweep, ByDefaultTheStepsResolveTheRockingCurves) {
  const auto photons = [&](const std::string& steps) {
    simulate(
        "--model physical -N 40 -gauss_xtal -oversample 8 -misset 21 -33 48 -osc 3 "
        "--frames 2 --nexus sweep.h5 " +
        steps);
    return dataset("sweep.h5");
  };
  const Values fine = photons("-phisteps 200");
  const auto error = [&](const Values& coarse) {
    double sum = 0;
    for (std::size_t n = 0; n < fine.size(); ++n) sum += std::abs(coarse[n] - fine[n]);
    return sum / std::accumulate(fine.begin(), fine.end(), 0.0);
  };
  EXPECT_LT(error(photons("")), 0.01);
  EXPECT_GT(error(photons("-phisteps 2")), 0.1);
}

TEST_F(SimulatedSweep, EachFrameHasItsOwnNoiseAndTheSeedRepeatsIt) {
  const std::string line =
      "simulate --port openmp -detpixels_f 40 -detpixels_s 30 --background water:0.1 -fluence 1e22 "
      "-osc 1 --frames 2 -seed 5 --nexus photons.h5 --nexus-noise ";
  ASSERT_EQ(workspace.run(line + "a.h5").status, 0);
  ASSERT_EQ(workspace.run(line + "b.h5").status, 0);
  EXPECT_TRUE(workspace.read("a.h5") == workspace.read("b.h5"));

  const FrameFile file(workspace.path("a.h5"));
  ASSERT_EQ(file.frame_count(), 2);
  std::vector<std::int32_t> first(kPixels);
  std::vector<std::int32_t> second(kPixels);
  file.read(0, first);
  file.read(1, second);
  const Values means = dataset("photons.h5");
  double variance = 0;
  double covariance = 0;
  for (std::size_t n = 0; n < kPixels; ++n) {
    variance += std::pow(second[n] - means[n], 2) / means[n] / kPixels;
    covariance += (first[n] - means[n]) * (second[n] - means[n]) / means[n] / kPixels;
  }
  // Four standard errors of 1200 pixels.
  EXPECT_NEAR(variance, 1, 0.17);
  EXPECT_NEAR(covariance, 0, 0.12);
}

TEST_F(SimulatedSweep, BadInputIsRefusedByNameAndWritesNothing) {
  ASSERT_EQ(mkfifo(workspace.path("pipe").c_str(), 0600), 0);
  const std::string sweep = "--frames 2 -osc 1 --nexus s.h5 ";
  const std::map<std::string, std::string> causes{
      {"--frames 2 --nexus s.h5", "needs -osc"},
      {"--frames 2 -osc 1", "needs --nexus-noise"},
      {"--drift-cell 1", "--frames"},
      {sweep + "--frames 0", "--frames"},
      {sweep + "--frames 1000001", "1000000"},
      {sweep + "--drift-cell 6", "from -5 to 5"},
      {sweep + "--drift-misset 1,nan,0", "not nan"},
      {sweep + "--drift-misset 1,2", "--drift-misset"},
      {sweep + "--png s.png", "--png holds one image"},
      {sweep + "-noisefile s.img", "-noisefile holds one image"},
      {sweep + "--nexus-noise s.h5", "would overwrite"},
      {sweep + "--nexus-noise pipe", "pipe or a device"},
      {sweep + "-N 10000000 -osc 90", "automatic -phisteps"}};
  for (const auto& [flags, cause] : causes) {
    const Outcome outcome = workspace.run(kSimulate + flags);
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
    EXPECT_THAT(workspace.file_names(), testing::ElementsAre("pipe"));
  }
}

TEST_F(SimulatedSweep, AFullDiskOrASignalKeepsTheOldFile) {
  workspace.write("s.h5", "earlier");
  const std::string line =
      std::string(kSimulate) + "-osc 1 --nexus s.h5 --nexus-noise n.h5 --frames ";
  // In blocks of 512 bytes: too few for the geometry, and then for the frames.
  for (const char* blocks : {"4", "400"}) {
    const Outcome outcome = workspace.run_under(
        {"/bin/sh", "-c", R"(ulimit -f "$0" && exec "$@")", blocks}, line + "100");
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, testing::HasSubstr("File too large"));
    EXPECT_THAT(workspace.file_names(), testing::ElementsAre("s.h5"));
  }
  Process process = workspace.start(line + "1000000");
  ASSERT_TRUE(eventually([&] { return workspace.file_names().size() == 3; }));
  process.send(SIGINT);
  EXPECT_EQ(process.wait().status, 128 + SIGINT);
  EXPECT_THAT(workspace.file_names(), testing::ElementsAre("s.h5"));
  EXPECT_EQ(workspace.read("s.h5"), "earlier");
}

}  // namespace
}  // namespace braggbench::test
