// `history`, its baselines, and jobs that add to its folder.
#include "reports/history.hpp"

#include <csignal>
#include <list>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/formats.hpp"
#include "reports/result_reader.hpp"
#include "tests/bench/seeded_noise.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class NightlyHistory : public testing::Test {
 protected:
  NightlyHistory() { std::filesystem::create_directory(workspace.path("nights")); }

  // The run numbered 7 is of the commit "commit007".
  void add_nights(int count, double seconds, double growth = 1) {
    for (int night = 0; night < count; ++night, seconds *= growth) {
      braggbench::Run& run = runs.emplace_back();
      run.started = fmt::format("{}-01-01T00:00:00Z", 2000 + runs.size());
      run.commit = fmt::format("commit{:03}", runs.size() - 1);
      run.machine = machine;
      Result& result = run.results.emplace_back();
      result.case_name = "mosaic";
      result.port = "mine";
      result.variant = "tuned";
      result.input_hash = input_hash;
      result.timing.kernel_seconds = {seconds * std::exp(noise_.normal(0.005))};
    }
  }

  [[nodiscard]] Outcome history(const std::string& marks = "") const {
    for (const braggbench::Run& run : runs)
      workspace.write("nights/" + hash_of(run.started) + ".json", result_json(run));
    if (!marks.empty()) workspace.write("nights/baselines.toml", "format_version = 1\n" + marks);
    return workspace.run("history nights");
  }

  Machine machine;
  std::string input_hash = "1";
  std::vector<braggbench::Run> runs;
  Workspace workspace;

 private:
  SeededNoise noise_{1};
};

TEST_F(NightlyHistory, NamesTheCommitsOfAChangeAndWhatElseChanged) {
  machine.system = "Linux 6.1";
  add_nights(12, 1);
  EXPECT_EQ(history().status, 0);
  machine.system = "Linux 6.8";
  add_nights(8, 1.2);
  const Outcome outcome = history();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("commits commit011..commit012\n"));
  EXPECT_THAT(outcome.out, HasSubstr("also system: Linux 6.1 -> Linux 6.8\n"));
  EXPECT_NEAR(analyse_history(runs).series.at(0).changes.at(0).ratio.estimate, 1.2, 0.01);
}

TEST_F(NightlyHistory, GoesByThePortsOwnRevisionsIfTheyChange) {
  add_nights(6, 1);
  add_nights(6, 2);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    PortFacts& port = runs[n].ports.emplace_back();
    port.name = "mine";
    port.revision = "v" + std::to_string(n);
  }
  const Outcome outcome = history("[[accepted]]\ncommit = 'v6'");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("commits v5..v6\n"));
}

TEST_F(NightlyHistory, KeepsMachinesAndInputsApart) {
  add_nights(10, 1);
  input_hash = "2";
  add_nights(10, 2);
  machine.label = "another";
  add_nights(10, 4);
  const Outcome outcome = history();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("series: 3, change points: 0"));
}

TEST_F(NightlyHistory, ReportsDriftUntilTheBaselineMoves) {
  add_nights(60, 1, 1.003);
  const Outcome outcome = history();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("drift of \\+19.* commit000..commit059"));
  EXPECT_EQ(history("[[baseline]]\ncommit = 'commit030'").status, 1);
  EXPECT_EQ(history("[[baseline]]\ncommit = 'commit055'").status, 0);
}

TEST_F(NightlyHistory, HoldsASeriesToItsBestLevelOrToItsMachinesBaseline) {
  machine.label = "node";
  add_nights(8, 2);
  add_nights(8, 1);
  add_nights(8, 1.5);
  EXPECT_EQ(history().status, 1);
  EXPECT_EQ(history("[[baseline]]\ncommit = 'commit003'\nmachine = 'node'").status, 0);
  const Outcome outcome = history("[[baseline]]\ncommit = 'commit003'\nmachine = 'other'");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the baseline commit003 fits no timed run"));
}

TEST_F(NightlyHistory, AcceptsOnlyTheChangeThatIsNamed) {
  add_nights(8, 1);
  add_nights(8, 1.3);
  const std::string accepted = "[[accepted]]\ncommit = 'commit008'\nreason = 'more exact'\n";
  const Outcome outcome = history(accepted);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("accepted: more exact"));
  EXPECT_EQ(history(accepted + "case = 'fringes'").status, 1);
  add_nights(8, 1.6);
  EXPECT_EQ(history(accepted).status, 1);
}

TEST_F(NightlyHistory, FailsWhileTheLatestResultDoes) {
  add_nights(5, 1);
  runs.back().results[0].verdict.status = Status::crash;
  runs.back().results[0].input_hash.clear();
  EXPECT_EQ(history().status, 1);
  add_nights(1, 1);
  EXPECT_EQ(history().status, 0);
}

TEST_F(NightlyHistory, ForgetsAPortThatCouldNotBeLoadedOnceALaterRunHasTheCase) {
  add_nights(3, 1);
  Result& crash = runs.back().results[0];
  crash.verdict.status = Status::crash;
  crash.port = "libmine";
  crash.variant.clear();
  EXPECT_EQ(history().status, 1);
  EXPECT_THAT(markdown_summary(runs), HasSubstr("libmine"));
  add_nights(1, 1);
  EXPECT_EQ(history().status, 0);
  EXPECT_THAT(markdown_summary(runs), testing::Not(HasSubstr("libmine")));
}

TEST_F(NightlyHistory, FailsOnAVanishedResultUntilThatIsAccepted) {
  add_nights(5, 1);
  runs[3].results[0].verdict.status = runs[4].results[0].verdict.status = Status::unsupported;
  const Outcome outcome = history();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("unavailable since commit commit003"));
  EXPECT_EQ(history("[[accepted]]\ncommit = 'commit003'").status, 0);
}

TEST_F(NightlyHistory, RetiresAFailedVariantOnlyAtTheCommitThatIsAccepted) {
  add_nights(3, 1);
  runs.back().results[0].verdict.status = Status::fail;
  const std::string accepted = "[[accepted]]\ncommit = 'commit002'";
  EXPECT_EQ(history(accepted).status, 0);
  add_nights(1, 1);
  runs.back().results[0].verdict.status = Status::fail;
  EXPECT_EQ(history(accepted).status, 1);
}

TEST_F(NightlyHistory, CountsWorkThatMovedIntoTheUpload) {
  add_nights(16, 1);
  for (std::size_t n = 0; n < runs.size(); ++n)
    runs[n].results[0].timing.end_to_end_seconds = {n < 8 ? 2.0 : 3.0};
  const Outcome outcome = history();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("slower end to end: +50.0%"));
  EXPECT_EQ(history("[[accepted]]\ncommit = 'commit008'").status, 0);
}

TEST_F(NightlyHistory, NamesAndSkipsADamagedFileButRefusesANewerOne) {
  add_nights(3, 1);
  workspace.write("nights/cut.json", result_json(runs[0]).substr(0, 200));
  const Outcome outcome = history();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("skipped: nights/cut.json"));
  EXPECT_THAT(outcome.out, HasSubstr("runs: 3,"));

  workspace.write("nights/newer.json", R"({"format_version": 2})");
  const Outcome refusal = history();
  EXPECT_EQ(refusal.status, 2);
  EXPECT_THAT(refusal.err, HasSubstr("newer.json: its format_version is 2"));
}

TEST_F(NightlyHistory, RefusesBadBaselinesAndFolders) {
  EXPECT_EQ(history().status, 2);
  EXPECT_THAT(workspace.run("history absent").err, HasSubstr("absent is not a folder"));
  add_nights(1, 1);
  ASSERT_EQ(history().status, 0);
  for (const auto& [text, cause] :
       {std::pair{"format_version = 2", "format_version is 2"},
        {"[[baseline]]\ncommit = 'a'", "format_version"},
        {"format_version = 1\n[[accepted]]\ncomit = 'a'", "did you mean commit"},
        {"format_version = 1\n[[accepted]]\ncommit = ''", "commit is empty"}}) {
    workspace.write("mine.toml", text);
    const Outcome outcome = workspace.run("history nights --baselines mine.toml");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

constexpr const char* kNightlyJob =
    "bench --case one-pixel --port openmp --threads 1 --processes 1 --seconds 0.01 --history a/b";

TEST(HistoryFolder, LosesNoneOfTwentyJobsThatWriteAtOnce) {
  const Workspace workspace;
  std::list<Process> jobs;
  Words labels;
  for (int job = 0; job < 20; ++job) {
    Words command = split_on_blanks(kNightlyJob);
    command.insert(command.begin(), braggbench_path());
    command.insert(command.end(), {"--machine", labels.emplace_back(std::to_string(job))});
    jobs.emplace_back(command, workspace.path(""), Environment());
  }
  for (Process& job : jobs) EXPECT_EQ(job.wait().status, 0);
  Words found;
  for (const braggbench::Run& run :
       read_results({workspace.path("a/b")}, [](const std::string& text) { FAIL() << text; })) {
    found.push_back(run.machine.label);
  }
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(labels));
  EXPECT_EQ(workspace.file_names().size(), 22U);
}

// The system kills a process that writes past its limit on a file's size: here after 1,024 bytes.
TEST(HistoryFolder, HoldsNoHalfFileOfAJobThatIsKilledAsItWrites) {
  Workspace workspace;
  ASSERT_EQ(workspace.run(kNightlyJob).status, 0);
  const Words before = workspace.file_names();
  ASSERT_GT(workspace.read(before.back()).size(), 1024U);

  workspace.program = "/bin/sh";
  const std::string script =
      fmt::format("ulimit -c 0; ulimit -f 2; exec \"$0\" {} >/dev/null", kNightlyJob);
  EXPECT_EQ(workspace.run("-c", {script, braggbench_path()}).status, 128 + SIGXFSZ);
  Words after = workspace.file_names();
  // Where a file system has no unnamed files, a hidden one stays, which nothing reads.
  std::erase_if(after,
                [](const std::string& name) { return name.starts_with("a/b/.braggbench-"); });
  EXPECT_EQ(after, before);
}

TEST(HistoryFolder, IsRefusedBeforeAnyWorkIfItCannotBeUsed) {
  const Workspace workspace;
  workspace.write("file", "");
  for (const auto& [words, cause] : {std::pair{"bench --history file/nights", "not a folder"},
                                     {"run --history nights --out nights/", "another run"}}) {
    const Outcome outcome = workspace.run(words, {"--case", "one-pixel"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace braggbench::test
