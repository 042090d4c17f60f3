// Work outside `run` is refused, and a slow link is not.
#include <set>

#include <gmock/gmock.h>

#include "tests/bench/seeded_noise.hpp"
#include "tests/helpers/on_port.hpp"
#include "tests/helpers/results.hpp"
#include "validate/evident_excess.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

// A step of that length on a machine that takes the core away for a time slice with that chance.
auto disturbed(SeededNoise& noise, double seconds, double chance) {
  return [&noise, seconds, chance] { return seconds + (noise.uniform() < chance ? 0.012 : 0); };
}

TEST(EvidentExcess, AccusesNoStepThatIsLikeItsControlHoweverBusyTheMachine) {
  SeededNoise noise(1);
  for (const double chance : {0.1, 0.5, 0.7, 0.9}) {
    const auto step = disturbed(noise, 1e-3, chance);
    for (int trial = 0; trial < 2000; ++trial) ASSERT_FALSE(evident_excess(step, step)) << chance;
  }
}

TEST(EvidentExcess, FindsAStepThatIsThreeTimesAsLongOnABusyMachine) {
  SeededNoise noise(2);
  int found = 0;
  for (int trial = 0; trial < 1000; ++trial)
    found += evident_excess(disturbed(noise, 3e-3, 0.2), disturbed(noise, 1e-3, 0.2)) ? 1 : 0;
  EXPECT_GE(found, 990);
}

TEST(EvidentExcess, MeasuresAnInnocentStepOnlyAFewTimes) {
  int measurements = 0;
  EXPECT_FALSE(evident_excess([&] { return ++measurements * 1e-3; }, [] { return 1e-3; }));
  EXPECT_LE(measurements, 4);
}

struct HiddenWork {
  const char* variant;
  const char* cause;
};

using PortWithHiddenWork = testing::TestWithParam<HiddenWork>;

TEST_P(PortWithHiddenWork, FailsWithTheCauseAndNoTimeAndIsNeverFaster) {
  const Workspace workspace;
  const std::string port = std::string("faults:") + GetParam().variant;
  EXPECT_EQ(workspace.run("validate --case past-65536-pixels --port", {port}).status, 0);
  const Outcome outcome =
      workspace.run("bench --case past-65536-pixels --json r.json --port", {port});
  EXPECT_EQ(outcome.status, 1) << outcome;
  const ResultEntry entry = entries_of(workspace.read("r.json")).at(0);
  EXPECT_EQ(entry.status, "fail");
  EXPECT_THAT(entry.reason, HasSubstr(GetParam().cause));
  EXPECT_FALSE(entry.is_timed());
}

INSTANTIATE_TEST_SUITE_P(
    , PortWithHiddenWork,
    testing::Values(HiddenWork{"work-in-upload", "`upload` grows with the work"},
                    HiddenWork{"work-in-download", "`download` grows with the work"},
                    HiddenWork{"not-synchronised", "still running when `run` has returned"},
                    HiddenWork{"started-in-upload", "`upload` starts the work"}),
    [](const auto& test) {
      return port_label({test.param.variant, test.index});
    });

class TimedTestPort : public testing::Test {
 protected:
  TimedTestPort() {
    workspace.environment = {{"BRAGGBENCH_PORT_PATH", installation_root() / "test-ports"}};
    workspace.write("plain.toml",
                    "suites = ['quick']\nflags = '-cell 9 9 9 90 90 90 -default_F 5 -nopolar "
                    "-oversample 1 -detpixels 40'");
  }

  Workspace workspace;
};

TEST_F(TimedTestPort, PassesOverASlowLink) {
  const Outcome outcome =
      workspace.run("bench --case plain.toml --processes 2 --seconds 0.01 --port faulty:slow-link");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(TimedTestPort, MeetsANewProblemInEachSampleAndInEachRunOfOneSeed) {
  std::set<std::string> fluences;
  for (int run = 0; run < 2; ++run) {
    const std::size_t known = fluences.size();
    const Outcome outcome = workspace.run(
        "bench --case plain.toml --seed 1 --processes 2 --json r.json --port faulty:tell-fluence");
    ASSERT_EQ(outcome.status, 0) << outcome;
    for (const std::string& word : split_on_blanks(outcome.err)) fluences.insert(word);
    EXPECT_GE(fluences.size() - known, entries_of(workspace.read("r.json")).at(0).kernel_samples);
  }
}

using CarelessGpuPort = OnPort;

TEST_P(CarelessGpuPort, IsRefusedForEachMistakeAndPassesWithout) {
  Workspace workspace;
  workspace.environment["CARELESS_PORT"] =
      installation_root() / ("lib/braggbench/braggbench-port-" + GetParam() + ".so");
  const std::string port = installation_root() / "test-ports/careless.so:tuned";
  for (const std::string mistake : {"none", "unsynchronised", "side-stream"}) {
    workspace.environment["CARELESS"] = mistake;
    const Outcome outcome = workspace.run("bench --case mosaic --processes 1 --port", {port});
    EXPECT_EQ(outcome.status, mistake == "none" ? 0 : 1) << outcome;
    EXPECT_EQ(outcome.out.find("still running") != std::string::npos, mistake != "none") << outcome;
  }
}

INSTANTIATE_TEST_SUITE_P(Ports, CarelessGpuPort, testing::Values("cuda"), port_label);

}  // namespace
}  // namespace braggbench::test
