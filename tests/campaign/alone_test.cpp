// `campaign` in one process.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <set>
#include <thread>

#include <fmt/core.h>

#include "campaign/pulses.hpp"
#include "experiment/nanobragg/nexus_experiment.hpp"
#include "reference/background.hpp"
#include "reference/noise.hpp"
#include "reference/simulation.hpp"
#include "support/address_sanitizer.hpp"
#include "tests/campaign/small_campaign.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Alone = SmallCampaign;

constexpr std::size_t kPixels = 24 * 20;

TEST_F(Alone, AnImageFollowsFromTheOrientationAndSpectrumInTheMasterFile) {
  const Outcome outcome = alone("out", "--seed 5");
  ASSERT_EQ(outcome.status, 0) << outcome;
  const auto counts = stored<std::int32_t>("out", "data/data");
  const auto matrices = stored<double>("out", "sample/ub_matrix");
  const auto weights = stored<double>("out", "campaign/source_weights");
  ASSERT_EQ(counts.size(), 11 * kPixels);

  InputContext context;
  const SerialExperiment experiment(read_case(workspace.path("small.toml")), context);
  for (const std::uint32_t image : {0U, 7U}) {
    Simulation simulation = experiment.spots;
    store_rows(reference::as_matrix(&matrices[9 * image]).inverse() *
                   laboratory_to_nexus(experiment.facts),
               simulation.crystal.settings.cell_A);
    for (std::size_t n = 0; n < 4; ++n) simulation.beam.sources[n].weight = weights[4 * image + n];
    const auto view = simulation.view();
    auto water = experiment.background->view();
    water.beam = view.beam;

    const reference::Simulation spots(view, reference::kFp64);
    const reference::Background background(water, reference::kFp64);
    int pixels_in_spots = 0;
    for (std::size_t pixel = 0; pixel < kPixels; ++pixel) {
      const double mean = spots(pixel).value + background(pixel).value;
      pixels_in_spots += spots(pixel).value > background(pixel).value ? 1 : 0;
      ASSERT_EQ(counts[image * kPixels + pixel], reference::poisson_count(mean, 5, image, pixel));
    }
    EXPECT_GT(pixels_in_spots, 3);
  }
}

TEST_F(Alone, StatisticsAreThoseOfTheImagesThatWouldBeWritten) {
  ASSERT_EQ(alone("images").status, 0);
  ASSERT_EQ(alone("sums", "--statistics-only --validate-every 4").status, 0);
  const auto counts = stored<std::int32_t>("images", "data/data");
  const auto totals = stored<std::uint64_t>("sums", "campaign/total_counts");
  const auto peaks = stored<std::uint64_t>("sums", "campaign/brightest_counts");
  const auto checksums = stored<std::uint64_t>("sums", "campaign/checksum");
  for (std::size_t image = 0; image < 11; ++image) {
    const std::vector<std::int32_t> own(&counts[image * kPixels],
                                        &counts[image * kPixels] + kPixels);
    EXPECT_EQ(totals.at(image), std::accumulate(own.begin(), own.end(), 0UL));
    EXPECT_EQ(peaks.at(image), *std::max_element(own.begin(), own.end()));
    EXPECT_EQ(fmt::format("{:016x}", checksums.at(image)), hash_of(bytes_of(own)));
  }
  EXPECT_EQ(std::set(checksums.begin(), checksums.end()).size(), 11);
  EXPECT_THAT(stored<std::uint64_t>("sums", "campaign/validated"),
              ElementsAre(1, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0));
  EXPECT_THROW(static_cast<void>(stored<std::int32_t>("sums", "data/data")), hdf5::Failure);

  const CampaignFigures figures = result_in("sums").campaign.value();
  EXPECT_EQ(figures.images, 11);
  EXPECT_EQ(figures.validated_images, 4);
  EXPECT_FALSE(figures.writes_images);
  EXPECT_LE(figures.images_per_second, 11 / figures.rank_seconds.at(0));
  EXPECT_GT(figures.stage_seconds[Stage::background], 0);
}

TEST_F(Alone, UnequalPanelsAreStackedWithPadding) {
  workspace.write("small.toml", std::string(kSmallCase) + R"(panels = [
{origin_mm = [100, 5, 5], fast = [0, 0, 1], slow = [0, 1, 0], pixel_mm = 2, size = [3, 1]},
{origin_mm = [100, -9, 5], fast = [0, 0, 1], slow = [0, 1, 0], pixel_mm = 2, size = [2, 2]}])");
  ASSERT_EQ(alone("out", "--images 1").status, 0);
  const auto lit = testing::Gt(0);
  EXPECT_THAT(stored<std::int32_t>("out", "data/data"),
              ElementsAre(lit, lit, lit, lit, lit, 0, lit, lit, 0));
}

TEST_F(Alone, APortWithOnlyTheFourRequiredFunctionsRuns) {
  workspace.write(
      "small.toml",
      "flags = '-cell 9 9 9 90 90 90 -default_F 500 -nopolar -oversample 1 -detpixels 4'");
  const std::string plain = installation_root() / "test-ports/braggbench-port-plain.so";
  const Outcome outcome = workspace.run(command("out", "--validate-every 1 --port"), {plain});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("no noise kernel, so the reference stands in"));
  expect_plain_images_in("out");
}

TEST_F(Alone, AWrongImageEndsItAndIsNotKept) {
  for (const char* mishap : {"stale-crystal", "other-noise"}) {
    plan_mishap(mishap, 4);
    const Outcome outcome = alone(mishap, "--validate-every 4");
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("image 4 is wrong: pixel ("));
    EXPECT_EQ(result_in(mishap).verdict.status, Status::fail);
    EXPECT_THAT(workspace.read(std::string(mishap) + "/result.json"),
                testing::Not(HasSubstr("images_per_second")));
    EXPECT_THAT(parts_in(mishap), ElementsAre());
  }
}

TEST_F(Alone, AnUpdateThatDoesNothingIsFoundInTheSecondImage) {
  const Outcome outcome = alone("out", "--port faults:update-ignored");
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("image 1 is wrong"));
}

TEST_F(Alone, ItResumesAfterAKill) {
  plan_mishap("kill", 6);
  ASSERT_EQ(alone("out", "--checkpoint 0").status, 128 + SIGKILL);
  EXPECT_THAT(parts_in("out"), testing::Contains("out/images_0000006.unfinished"));
  plan_mishap("");
  const Outcome outcome = alone("out");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(result_in("out").campaign.value().earlier_images, 6);
  EXPECT_EQ(parts_in("out").size(), 7);
  expect_plain_images_in("out");
}

// Most of the time goes into files here, so the kills fall within their writing too.
TEST_F(Alone, ItResumesAfterKillsAtAnyMoment) {
  for (int delay_us = 0; delay_us < 4000; delay_us += 700) {
    Process process = workspace.start(command("out", "--images 100000 --checkpoint 0"));
    ASSERT_TRUE(eventually([&] { return !process.err_so_far().empty(); }));
    std::this_thread::sleep_for(std::chrono::microseconds(10 * delay_us));
    process.send(SIGKILL);
    const Outcome outcome = process.wait();
    ASSERT_EQ(outcome.status, 128 + SIGKILL) << outcome;
  }
  const std::string images = "--images 2003";  // past the first stretch of lanes
  ASSERT_EQ(alone("out", images).status, 0);
  ASSERT_EQ(alone("unbroken", images).status, 0);
  EXPECT_EQ(stored<std::int32_t>("out", "data/data"),
            stored<std::int32_t>("unbroken", "data/data"));
}

TEST_F(Alone, AtATimeLimitItKeepsEveryImageMade) {
  plan_mishap("time-limit", 6);
  ASSERT_EQ(alone("out").status, 128 + SIGTERM);
  EXPECT_THAT(parts_in("out"), ElementsAre("out/images_0000000-0000006.h5"));
  ASSERT_EQ(alone("out").status, 0);
  expect_plain_images_in("out");
}

TEST_F(Alone, ASecondCtrlCDropsOnlyTheOpenPart) {
  plan_mishap("two-interrupts", 6);
  ASSERT_EQ(alone("out").status, 128 + SIGINT);
  EXPECT_THAT(workspace.file_names(), testing::Each(testing::Not(HasSubstr("unfinished"))));
  plan_mishap("");
  ASSERT_EQ(alone("out").status, 0);
  expect_plain_images_in("out");
}

TEST_F(Alone, AFinishedCampaignGrowsAndADamagedPartIsMadeAgain) {
  ASSERT_EQ(alone("out", "--images 4").status, 0);
  const std::string result = workspace.read("out/result.json");
  EXPECT_THAT(alone("out", "--images 4").err, HasSubstr("4 of 4 images are there already"));
  EXPECT_EQ(workspace.read("out/result.json"), result);
  ASSERT_EQ(alone("out", "--images 8").status, 0);

  const std::string part = "out/images_0000000-0000003.h5";
  workspace.write(part, workspace.read(part).substr(0, 3000));
  const Outcome damaged = alone("out");
  EXPECT_EQ(damaged.status, 2);
  EXPECT_THAT(damaged.err, HasSubstr(part + " is damaged"));
  std::filesystem::remove(workspace.path(part));
  ASSERT_EQ(alone("out").status, 0);
  EXPECT_EQ(result_in("out").campaign.value().images, 7);
  expect_plain_images_in("out");
}

TEST_F(Alone, AFullDiskIsNamedAndLosesNoPart) {
  ASSERT_EQ(alone("out", "--images 2").status, 0);
  // In blocks of 512 bytes: too few for the next part, and then too few for the master file.
  for (const auto& [blocks, file] : {std::pair{"8", "images_0000002"}, {"48", "master.h5"}}) {
    const Outcome outcome = workspace.run_under(
        {"/bin/sh", "-c", R"(ulimit -f "$0" && exec "$@")", blocks}, command("out", ""));
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err,
                HasSubstr(fmt::format("cannot write out/{}.unfinished: File too large", file)));
    EXPECT_THAT(workspace.file_names(), testing::Each(testing::Not(HasSubstr("unfinished"))));
  }
  ASSERT_EQ(alone("out").status, 0);
  expect_plain_images_in("out");
}

TEST_F(Alone, APortThatHangsIsGivenUp) {
  plan_mishap("hang", 3);
  const Outcome outcome = alone("out", "--timeout 2");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("gave up on image 3"));
}

TEST_F(Alone, TwoJobsDoNotShareAFolder) {
  plan_mishap("hang", 3);
  const Process first = workspace.start(command("out", ""));
  ASSERT_TRUE(eventually([&] { return !first.err_so_far().empty(); }));
  const Outcome second = alone("out", "--timeout 20");
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("another campaign is running in out"));
}

TEST_F(Alone, BadInputIsNamedAndChangesNothing) {
  ASSERT_EQ(alone("out").status, 0);
  workspace.write("other.toml", std::string(kSmallCase) + "gauss_floor = 1e-20");
  workspace.write("typo.toml",
                  "flags = '-cell 9 9 9 90 90 90 -default_F 5'\n[pulses]\njiter_eV = 1");
  workspace.write("steps.toml",
                  "flags = '-cell 9 9 9 90 90 90 -default_F 5 -osc 0 -phisteps 3 -phistep 5'");
  workspace.write("curved.toml",
                  "flags = '-cell 9 9 9 90 90 90 -default_F 5 -detpixels 2 -curved_det'");
  workspace.write("result.json", "of a run");
  const Words files = workspace.file_names();
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"--seed 2", "whose seed is 1, not 2"},
      {"--case other.toml", "whose case hash is"},
      {"--port openmp", "whose port is mishap:tuned, not openmp:tuned"},
      {"--statistics-only", "whose output is images, not statistics only"},
      {"--images 10", "already holds image number 10"},
      {"--images 0", "--images"},
      {"--out .", "holds files that a campaign would replace"},
      {"--out small.toml", "cannot make the folder small.toml"},
      {"--case typo.toml", "line 3: jiter_eV is not a known key"},
      {"--case curved.toml", "cannot describe a curved detector"},
      {"--case rotation", "a campaign makes stills"},
      {"--case steps.toml", "a campaign makes stills"},
      {"--case water-and-air", "has no crystal"},
      {"--case noise-range", "describes no image"}};
  for (const auto& [options, cause] : mistakes) {
    const Outcome outcome = alone("out", options);
    EXPECT_EQ(outcome.status, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(alone("out", "--device 1").status, 3);
  EXPECT_EQ(workspace.file_names(), files);
}

TEST_F(Alone, AMasterFileWithoutItsPartsIsNotReplacedByAnotherCampaign) {
  ASSERT_EQ(alone("out", "--statistics-only").status, 0);
  for (const std::string& part : parts_in("out")) std::filesystem::remove(workspace.path(part));
  EXPECT_EQ(alone("out", "--statistics-only --seed 2").status, 2);
  EXPECT_EQ(stored<std::uint64_t>("out", "campaign/total_counts").size(), 11);
}

TEST_F(Alone, MemoryIsFlatFrom100To10000Images) {
  if (BRAGGBENCH_ASAN) GTEST_SKIP() << "AddressSanitizer holds freed memory back";
  // The least of three runs, since the peak varies by a megabyte from one to the next.
  const auto peak_bytes = [&](const std::string& images, const std::string& port) {
    std::set<std::uint64_t> peaks;
    for (const std::string& folder : {images + "a", images + "b", images + "c"}) {
      EXPECT_EQ(
          alone(folder, fmt::format("--threads 1 --images {} --port {}", images, port)).status, 0);
      peaks.insert(result_in(folder).campaign.value().peak_memory_bytes);
    }
    return *peaks.begin();
  };
  const std::uint64_t of_few = peak_bytes("100", "openmp");
  ASSERT_GT(of_few, 0U);
  // Less than 200 bytes an image, whose pixels take 1,920.
  EXPECT_LT(peak_bytes("10000", "openmp"), of_few + 2'000'000);
  // A GPU's six parts each have a cache, which the first stretch of images fills.
  EXPECT_LT(peak_bytes("12000", "./mishap.so"), peak_bytes("2000", "./mishap.so") + 2'000'000);
}

TEST_F(Alone, TheSlurmTemplatesStartACampaignThroughSrun) {
  workspace.write("srun",
                  "#!/bin/sh\nwhile [ \"$1\" != braggbench ]; do shift; done\nexec \"$@\"\n");
  std::filesystem::permissions(workspace.path("srun"), std::filesystem::perms::owner_all);
  workspace.environment["PATH"] =
      fmt::format("{}:{}:{}", workspace.path("").string(), braggbench_path().parent_path().string(),
                  getenv("PATH"));
  for (const std::string vendor : {"nvidia", "amd"}) {
    workspace.program = SOURCE_FOLDER "/ci/templates/campaign-" + vendor + ".sbatch";
    const Outcome outcome = workspace.run(
        "", {vendor + " run", "--case", "small.toml", "--images", "3", "--port", "openmp"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(result_in(vendor + " run").campaign.value().images, 3);
    EXPECT_EQ(workspace.run("--images 3").status, 2);
  }
}

}  // namespace
}  // namespace braggbench::test
