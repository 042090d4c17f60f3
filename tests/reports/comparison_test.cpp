// `compare`, on seeded times and on files.
#include "reports/comparison.hpp"

#include <gmock/gmock.h>

#include "reports/formats.hpp"
#include "tests/bench/seeded_noise.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

// Results whose processes differ by `spread`, while the samples of each agree to 0.1%.
braggbench::Run seeded_run(SeededNoise& noise, double seconds, double spread, int processes = 10,
                           int results = 1) {
  braggbench::Run run;
  run.results.resize(results);
  for (Result& result : run.results) {
    result.case_name = "case-" + std::to_string(&result - run.results.data());
    result.port = "mine";
    result.variant = "tuned";
    result.input_hash = "1";
    for (int process = 0; process < processes; ++process) {
      const double level = seconds * std::exp(noise.normal(spread));
      for (int sample = 0; sample < 10; ++sample) {
        result.timing.kernel_seconds.push_back(level * std::exp(noise.normal(0.001)));
        result.timing.sample_process.push_back(process);
      }
    }
    result.timing.end_to_end_seconds = result.timing.kernel_seconds;
  }
  return run;
}

class CompareRuns : public testing::Test {
 protected:
  [[nodiscard]] ComparedResult compared(double min_effect_percent = 5) const {
    return compare_runs(base, next, min_effect_percent).results.at(0);
  }

  [[nodiscard]] Outcome run_compare() const {
    workspace.write("base.json", result_json(base));
    workspace.write("new.json", result_json(next));
    return workspace.run("compare base.json new.json");
  }

  SeededNoise noise{1};
  braggbench::Run base = seeded_run(noise, 1, 0.005);
  braggbench::Run next = seeded_run(noise, 1, 0.005);
  Workspace workspace;
};

TEST_F(CompareRuns, GivesEachOfTheFourAnswers) {
  for (const auto& [seconds, finding] : {std::pair{1.2, Finding::slower},
                                         {0.8, Finding::faster},
                                         {1.03, Finding::same},
                                         {1.05, Finding::cannot_tell}}) {
    next = seeded_run(noise, seconds, 0.005);
    EXPECT_EQ(compared().finding, finding) << seconds;
    EXPECT_LT(compared().ratio->low, seconds);
    EXPECT_GT(compared().ratio->high, seconds);
    EXPECT_EQ(run_compare().status, finding == Finding::slower ? 1 : 0);
  }
  EXPECT_EQ(compared(2).finding, Finding::slower);
}

// With no least effect, only the interval and its correction hold the alarms back.
TEST_F(CompareRuns, RaisesAtMostOneFalseAlarmInAHundredHoweverManyResultsThereAre) {
  for (const int results : {1, 20}) {
    int alarms = 0;
    for (int trial = 0; trial < 500; ++trial) {
      base = seeded_run(noise, 1, 0.1, 4, results);
      next = seeded_run(noise, 1, 0.1, 4, results);
      alarms += compare_runs(base, next, 0).has_regression() ? 1 : 0;
    }
    EXPECT_LE(alarms, 5) << results;
  }
}

TEST_F(CompareRuns, SeesThroughAChangingLoadOnlyIfTheRunsWereInterleaved) {
  int caught = 0;
  int caught_unpaired = 0;
  for (int trial = 0; trial < 200; ++trial) {
    base = seeded_run(noise, 1, 0.03, 20);
    next = seeded_run(noise, 1.2, 0.03, 20);
    for (int pair = 0; pair < 20; ++pair) {
      const double load = 1 + 2 * noise.uniform();
      for (int n = 10 * pair; n < 10 * pair + 10; ++n) {
        base.results[0].timing.kernel_seconds[n] *= load;
        next.results[0].timing.kernel_seconds[n] *= load * std::exp(noise.spiky(0));
      }
    }
    next.results[0].timing.end_to_end_seconds.clear();
    caught_unpaired += compared().finding == Finding::slower ? 1 : 0;
    base.interleaving = next.interleaving = "same run";
    caught += compared().finding == Finding::slower ? 1 : 0;
  }
  EXPECT_GE(caught, 190);
  EXPECT_LE(caught_unpaired, 10);
}

TEST_F(CompareRuns, DoesNotBlameThePortForABusyOrSlowerMachine) {
  next = seeded_run(noise, 1.3, 0.005);
  next.results[0].conditions.waiting_share = 0.25;
  EXPECT_THAT(run_compare().out, testing::ContainsRegex("cannot tell\n *the machine was busy"));
  base.results[0].conditions = {0, 10e-6};
  next.results[0].conditions = {0, 13e-6};
  EXPECT_THAT(run_compare().out, testing::ContainsRegex("cannot tell\n.* 1.30 times as long"));
  next.results[0].conditions = {0, 11e-6};
  EXPECT_EQ(compared().finding, Finding::slower);
}

TEST_F(CompareRuns, CountsWorkThatMovedIntoTheUpload) {
  for (double& seconds : next.results[0].timing.kernel_seconds) seconds /= 2;
  for (double& seconds : next.results[0].timing.end_to_end_seconds) seconds *= 2;
  EXPECT_THAT(run_compare().out, testing::ContainsRegex("slower\n *end to end"));
}

TEST_F(CompareRuns, FailsOnABrokenOrVanishedResultButNotOnANewOne) {
  for (const Status status :
       {Status::fail, Status::crash, Status::timeout, Status::unsupported, Status::unavailable}) {
    next.results[0].verdict.status = status;
    const Outcome outcome = run_compare();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr(is_failure(status) ? "1 now fails" : "1 vanished"));
  }
  next = seeded_run(noise, 1, 0.005, 10, 2);
  EXPECT_EQ(run_compare().status, 0);
  std::swap(base, next);
  EXPECT_EQ(run_compare().status, 1);
}

TEST_F(CompareRuns, DoesNotMissAPortThatCouldNotBeLoaded) {
  Result& crash = base.results.emplace_back();
  crash.port = "libmine";
  crash.verdict.status = Status::crash;
  EXPECT_EQ(compare_runs(base, next, 5).count(Finding::vanished), 0U);
  crash.variant = "tuned";
  EXPECT_EQ(compare_runs(base, next, 5).count(Finding::vanished), 1U);
}

TEST_F(CompareRuns, NeverComparesDifferentInputs) {
  next = seeded_run(noise, 3, 0.005);
  next.results[0].input_hash = "2";
  EXPECT_FALSE(compared().ratio);
  const Outcome outcome = run_compare();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("the inputs differ"));
}

TEST_F(CompareRuns, NamesAnotherMachineCompilerAndDriver) {
  for (const auto& [run, word] : {std::pair{&base, "old"}, {&next, "new"}}) {
    PortFacts& port = run->ports.emplace_back();
    port.name = "mine";
    port.is_gpu = true;
    run->machine.label = port.compiler = port.device.details = word;
  }
  const Outcome outcome = run_compare();
  for (const char* what : {"machine", "mine's compiler", "mine's driver or clocks"})
    EXPECT_THAT(outcome.out, HasSubstr(std::string("different ") + what + ": old -> new\n"));
}

Outcome compare_minimal(const std::string& base_seconds, const std::string& new_seconds) {
  const Workspace workspace;
  for (const auto& [name, seconds] : {std::pair{"a", base_seconds}, {"b", new_seconds}}) {
    workspace.write(name, R"({"format_version": 1, "started": "2026-01-01T00:00:00Z",
        "build": {"commit": "c"}, "machine": {"cpu": "x", "gpu": null}, "results": [{"case": "c",
        "kernel": "noise", "port": "p", "variant": "v", "status": "pass", "rel_l2": 0,
        "end_to_end_seconds": [], "kernel_seconds": [)" +
                              seconds + "]}]}");
  }
  return workspace.run("compare a b");
}

TEST(CompareCommand, SaysNoMoreThanMinimalFilesCanShow) {
  const std::string base = "1, 1.001, 0.999, 1, 1.002";
  const Outcome slower = compare_minimal(base, "1.2, 1.201, 1.199, 1.2, 1.202");
  EXPECT_EQ(slower.status, 1);
  EXPECT_THAT(slower.out, HasSubstr("spread between processes is assumed"));
  for (const char* seconds : {"1.08, 1.081, 1.079, 1.08, 1.082", "2", "", "0.7, 1.3, 1.5, 2"}) {
    const Outcome outcome = compare_minimal(base, seconds);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("1 cannot tell"));
  }
  EXPECT_THAT(compare_minimal("0, 0, 0", "0, 0, 0").out, testing::Not(HasSubstr("nan")));
}

TEST_F(CompareRuns, RefusesBadInput) {
  workspace.write("good.json", result_json(base));
  workspace.write("cut.json", result_json(base).substr(0, 300));
  workspace.write("newer.json", R"({"format_version": 2})");
  for (const auto& [words, cause] : {std::pair{"cut.json", "cut.json is not JSON"},
                                     {"newer.json", "newer.json: its format_version is 2"},
                                     {"absent.json", "absent.json"},
                                     {"good.json --min-effect -1", "--min-effect"}}) {
    const Outcome outcome = workspace.run(std::string("compare good.json ") + words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace braggbench::test
