// From a failure to its replay, and from an exported problem to the verdict on its output.
#include <gmock/gmock.h>

#include "model/noise.hpp"
#include "tests/helpers/problems.hpp"
#include "tests/helpers/program.hpp"
#include "tests/helpers/results.hpp"
#include "validate/cases.hpp"
#include "validate/kernel.hpp"
#include "validate/problem_file.hpp"
#include "validate/stored_outputs.hpp"
#include "validate/trial.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

std::string rest_of_line(const std::string& text, const std::string& start) {
  const std::size_t from = text.find(start);
  if (from == std::string::npos) return {};
  return text.substr(from + start.size(), text.find('\n', from) - from - start.size());
}

TEST(Reproducer, IsShrunkAndReplaysByItsCommand) {
  Workspace workspace;
  const Outcome outcome = workspace.run(
      "validate --random 30 --kernel simulation --port faults:attenuation-inverted --junit "
      "junit.xml --reproducers",
      {"it's $here"});
  ASSERT_EQ(outcome.status, 1) << outcome;
  EXPECT_EQ(rest_of_line(outcome.out, "shrunk: "), "one of everything; it needs a thick sensor")
      << outcome;
  EXPECT_THAT(workspace.read("junit.xml"), HasSubstr("it needs a thick sensor"));
  EXPECT_THAT(workspace.read(rest_of_line(outcome.out, "difference image: ")),
              testing::StartsWith("\x89PNG"));

  const Words files = workspace.file_names();
  const std::string command = rest_of_line(outcome.out, "replay: ");
  workspace.program = "/bin/sh";
  workspace.environment = {{"PATH", braggbench_path().parent_path()}};
  const Outcome replay = workspace.run("-c", {command});
  EXPECT_EQ(replay.status, 1) << replay;
  EXPECT_THAT(replay.out, HasSubstr("1 of 1 elements checked are out of bounds"));
  EXPECT_EQ(workspace.file_names(), files);
  EXPECT_EQ(
      workspace.run("-c", {command.substr(0, command.find("--port")) + "--port openmp"}).status, 0);
}

TEST(Reproducer, IsShownOnAPage) {
  const Workspace workspace;
  for (const std::string fault : {"half-pixel", "lost-update"}) {
    const Outcome outcome = workspace.run("validate --suite quick --port", {"faults:" + fault});
    const std::string file = rest_of_line(outcome.out, "replay: braggbench validate --case ");
    const Words reproducer{file.substr(0, file.find(' '))};
    ASSERT_EQ(workspace.run("report --out page.html", reproducer).status, 0) << outcome;
    EXPECT_THAT(workspace.read("page.html"), HasSubstr("Go to the fault"));
    EXPECT_EQ(workspace.run("report --out table.csv", reproducer).status, 2);
  }
}

TEST(Reproducer, IsBadInputOnceDamaged) {
  const Workspace workspace;
  const Outcome failure = workspace.run("validate --case square --port faults:half-pixel");
  const std::string replay = rest_of_line(failure.out, "replay: braggbench validate --case ");
  const std::string whole = workspace.read(replay.substr(0, replay.find(' ')));
  Words damaged{whole.substr(0, 8), whole.substr(0, whole.size() / 2),
                whole.substr(0, whole.size() - 1),
                whole.substr(0, 2048) + std::string(whole.size() - 2048, '\0')};
  for (const char* signature : {"HDF", "TREE", "HEAP", "SNOD"})
    damaged.emplace_back(whole).at(whole.find(signature)) = '?';
  for (const std::string& content : damaged) {
    workspace.write("bad.h5", content);
    for (const char* line : {"validate --port openmp --case bad.h5", "check bad.h5 --case bad.h5",
                             "report bad.h5 --out page.html"}) {
      const Outcome outcome = workspace.run(line);
      EXPECT_EQ(outcome.status, 2) << line << "\n" << outcome;
      EXPECT_THAT(outcome.err, HasSubstr("bad.h5"));
    }
  }
}

TEST(Reproducer, IsNotWrittenForAPass) {
  const Workspace workspace;
  EXPECT_EQ(workspace.run("validate --case one-pixel --port openmp").status, 0);
  EXPECT_THAT(workspace.file_names(), testing::IsEmpty());
}

TEST(RandomProblems, AreTheSameAloneAndAmongOthers) {
  const Workspace workspace;
  const std::string command = "validate --port openmp:tuned --json ";
  ASSERT_EQ(workspace.run(command + "all.json --random 3 --seed 9 --kernel noise").status, 0);
  ASSERT_EQ(workspace.run(command + "one.json --case random-noise-9-2").status, 0);
  const std::vector<ResultEntry> all = entries_of(workspace.read("all.json"));
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[1].input_hash, entries_of(workspace.read("one.json")).at(0).input_hash);
  EXPECT_NE(all[1].input_hash, all[2].input_hash);
}

// Stands for a program that reads the problem file and cannot be linked.
StoredOutputs solve_file(const std::filesystem::path& file) {
  const SharedProblem problem = read_problem(file);
  const WorkingPort port("reference", problem->kernel(), {});
  const GuardedOutputs outputs = outputs_for(*problem);
  Trial trial(port.session(), *port.variant_for(problem->kernel()), OutputPlace::job);
  trial.upload(*problem);
  trial.execute(outputs);
  Candidate candidate;
  for (const GuardedOutput& output : outputs) candidate.outputs.push_back(output.view());
  return stored_outputs_of(candidate);
}

using ExportedCase = testing::TestWithParam<std::string>;

TEST_P(ExportedCase, HasItsOutputJudged) {
  const Workspace workspace;
  ASSERT_EQ(workspace.run("export --out problem.h5 --case", {GetParam()}).status, 0);
  StoredOutputs outputs = solve_file(workspace.path("problem.h5"));
  const auto status_against = [&](const std::string& problem) {
    workspace.write("out.h5", encode_problem(*problem_from(Noise()), {}, outputs));
    return workspace.run("check out.h5 --precision fp64 --case", {problem}).status;
  };
  EXPECT_EQ(status_against("problem.h5"), 0);
  EXPECT_EQ(status_against(GetParam()), 0);
  std::vector<double>& last = outputs.values.back();
  *std::max_element(last.begin(), last.end()) *= 1.001;
  EXPECT_EQ(status_against("problem.h5"), 1);
  outputs.values.push_back({1});
  EXPECT_EQ(status_against("problem.h5"), 2);
}

INSTANTIATE_TEST_SUITE_P(EachKernel, ExportedCase,
                         testing::Values("panels", "background-panels", "noise-range",
                                         "sum-anomalous-copies", "spots-sweep",
                                         "integrate-streamed-stills"));

TEST(ExportedProblem, KeepsItsBaseWhenTheCaseIsNamed) {
  const Workspace workspace;
  ASSERT_EQ(workspace.run("export --out p.h5 --case background-negative").status, 0);
  workspace.write("f8", bytes_of(solve_file(workspace.path("p.h5")).values.at(0)));
  EXPECT_EQ(workspace.run("check f8 --case background-negative --precision fp64").status, 0);
  ASSERT_EQ(workspace.run("simulate --case background-negative").status, 0);
  EXPECT_EQ(workspace.run("check floatimage.bin --case background-negative").status, 1);
}

TEST(ExportedProblem, TakesBareOutputOfTheRightLength) {
  const Workspace workspace;
  ASSERT_EQ(workspace.run("export --out p.h5 --case sum-anomalous-copies").status, 0);
  const std::vector<double> factors = solve_file(workspace.path("p.h5")).values.at(0);
  workspace.write("f8", bytes_of(factors));
  workspace.write("f4", bytes_of(std::vector<float>(factors.begin(), factors.end())));
  workspace.write("short", bytes_of(factors).substr(8));
  EXPECT_EQ(workspace.run("check f8 --case p.h5 --precision fp64").status, 0);
  EXPECT_EQ(workspace.run("check f4 --case p.h5").status, 0);
  EXPECT_EQ(workspace.run("check short --case p.h5").status, 2);
  EXPECT_EQ(workspace.run("export --out p.h5 --case p.h5").status, 2);
}

}  // namespace
}  // namespace braggbench::test
