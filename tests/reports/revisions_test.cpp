// Histories of revisions that are measured again, changes that wait for confirmation, and classes.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/comparison.hpp"
#include "reports/formats.hpp"
#include "reports/regression_text.hpp"
#include "reports/result_reader.hpp"
#include "reports/table.hpp"
#include "tests/bench/seeded_noise.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Revisions : public testing::Test {
 protected:
  Result& measure(const std::string& revision, double seconds) {
    braggbench::Run& run = runs.emplace_back();
    run.started = fmt::format("{}-01-01T00:00:00Z", 2000 + runs.size());
    run.commit = "harness";
    PortFacts& port = run.ports.emplace_back();
    port.name = "mine";
    port.revision = revision;
    port.library_hash = hash_of(fmt::format("{}", seconds));
    Result& result = run.results.emplace_back();
    result.case_name = "mosaic";
    result.port = "mine";
    result.variant = "fast";
    result.precision = Precision::fp64;
    result.timing.kernel_seconds = {seconds * std::exp(noise_.normal(0.005))};
    return result;
  }

  // Each is named after its place, as "r7".
  void add_revisions(int count, double seconds) {
    for (int n = 0; n < count; ++n) measure(fmt::format("r{}", runs.size()), seconds);
  }

  [[nodiscard]] Series series(const Baselines& marks = {}) const {
    return analyse_history(runs, marks).series.at(0);
  }
  [[nodiscard]] std::string text() const { return history_text(analyse_history(runs), runs); }

  std::vector<braggbench::Run> runs;

 private:
  SeededNoise noise_{1};
};

TEST_F(Revisions, KeepTheirPlacesWhenMeasuredAgain) {
  add_revisions(8, 1);
  add_revisions(6, 1.4);
  for (int n = 0; n < 4; ++n) measure("r2", 1);
  measure("r3", 1).verdict.status = Status::fail;
  EXPECT_NEAR(series().slowdown, 1.4, 0.02);
  EXPECT_FALSE(series().fails_now);
  EXPECT_THAT(text(), HasSubstr("commits r7..r8\n"));
}

TEST_F(Revisions, ThatAreMeasuredAgainAreNotThePresentOfAReport) {
  measure("old", 1);
  measure("new", 2);
  measure("old", 1);
  EXPECT_THAT(benchmark_json(runs), testing::ContainsRegex("real_time\": (19|20)[0-9]{8}"));
  runs[1].results[0].verdict = {Status::fail, "Half a pixel off", {}};
  runs[1].results[0].timing = {};
  const std::string summary = markdown_summary(runs);
  EXPECT_THAT(summary, testing::StartsWith("## braggbench: 0 passed, 1 failed"));
  EXPECT_THAT(summary, HasSubstr("mine at new"));
  EXPECT_THAT(summary, Not(HasSubstr("mine at old")));
}

TEST_F(Revisions, DoNotBringBackARegressionThatIsMended) {
  add_revisions(6, 2);
  add_revisions(6, 1);
  for (int n = 0; n < 6; ++n) measure("r1", 2);
  EXPECT_FALSE(series().has_regressed);
}

TEST_F(Revisions, OfUncommittedCodeStayInTheOrderOfTime) {
  for (int n = 0; n < 6; ++n) measure("r0-dirty", 1);
  add_revisions(6, 1);
  for (int n = 0; n < 6; ++n) measure("r0-dirty", 2);
  EXPECT_TRUE(series().has_regressed);
}

TEST_F(Revisions, ThatDoubleTheTimeAreNeverCalledSteady) {
  for (const int before : {1, 3, 5, 12, 60}) {
    runs.clear();
    add_revisions(before, 1);
    for (int after = 1; after < 8; ++after) {
      add_revisions(1, 2);
      EXPECT_THAT(standing_of(series()), testing::ContainsRegex("^(unconfirmed|slower): \\+(9|10)"))
          << before << " and " << after;
    }
  }
}

TEST_F(Revisions, AreSteadyAgainAfterOneBadNight) {
  add_revisions(12, 1);
  EXPECT_EQ(standing_of(series()), "steady");
  add_revisions(1, 2);
  EXPECT_FALSE(series().has_regressed);
  EXPECT_THAT(text(), testing::ContainsRegex("unconfirmed change of .*, commits r11..r12"));
  add_revisions(1, 1);
  EXPECT_EQ(standing_of(series()), "steady");
}

TEST_F(Revisions, ThatAreNotNamedAreNotBlamedOnBraggbench) {
  for (const double seconds : {1, 2}) {
    for (int n = 0; n < 6; ++n) measure("", seconds);
  }
  measure("", 2).verdict.status = Status::fail;
  EXPECT_THAT(text(), HasSubstr("commits library-"));
  EXPECT_THAT(text(), Not(HasSubstr("harness")));
}

TEST_F(Revisions, WithALowerClassHaveRegressedUntilThatIsAccepted) {
  add_revisions(6, 1);
  measure("lowered", 0.5).precision = Precision::mixed;
  measure("later", 0.5).precision = Precision::mixed;
  EXPECT_TRUE(series().has_regressed);
  EXPECT_THAT(text(), HasSubstr("in a lower class since commit lowered"));
  EXPECT_FALSE(series({{}, {{"lowered", "", "", "", "", ""}}}).has_regressed);

  const Comparison lowered = compare_runs(runs[5], runs[6]);
  EXPECT_TRUE(lowered.has_regression());
  EXPECT_THAT(comparison_text(lowered), HasSubstr("its class went from fp64 to mixed"));
  EXPECT_EQ(compare_runs(runs[6], runs[5]).count(Finding::lowered), 0U);
}

TEST_F(Revisions, WithAFailureThatThePolicyExpectsHaveNotRegressed) {
  add_revisions(6, 1);
  Result& failure = measure("known", 1);
  failure.verdict.status = Status::fail;
  failure.expectation = {Expectation::excused, "Being rewritten"};
  EXPECT_FALSE(series().has_regressed);
  EXPECT_FALSE(compare_runs(runs[5], runs[6]).has_regression());
  measure("unexcused", 1).verdict.status = Status::fail;
  EXPECT_TRUE(series().has_regressed);
}

TEST_F(Revisions, WithAnOpenRegressionSaySoAtTheTopOfThePage) {
  add_revisions(8, 1);
  EXPECT_THAT(html_page(runs, {}, {}), Not(HasSubstr("open regression")));
  add_revisions(6, 1.4);
  const std::string page = html_page(runs, {}, {});
  EXPECT_LT(page.find("1 open regression<"), page.find("<section"));
  EXPECT_LT(page.find("mosaic on mine:fast"), page.find("<section"));
}

TEST_F(Revisions, WithinOneSecondKeepTheirOrder) {
  const Workspace workspace;
  add_revisions(20, 1);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    runs[n].started = runs[0].started;
    runs[n].started_microsecond = static_cast<int>(n * n * n);
    workspace.write(hash_of(std::to_string(n)) + ".json", result_json(runs[n]));
  }
  const std::vector<braggbench::Run> read = read_results({workspace.path("")}, {});
  for (std::size_t n = 0; n < runs.size(); ++n)
    EXPECT_EQ(read.at(n).ports.at(0).revision, runs[n].ports[0].revision);
}

TEST(RevisionOption, NamesOutsidePortsAndLeavesOursAlone) {
  const Workspace workspace;
  const std::string command = "validate --case one-pixel --json r.json --port openmp ";
  const std::string plain = installation_root() / "test-ports/braggbench-port-plain.so";
  const auto revisions = [&](const std::string& option) {
    const Outcome outcome = workspace.run(command + option + " --port", {plain});
    EXPECT_NE(outcome.status, 2) << outcome;
    const braggbench::Run run = read_result(read_file(workspace.path("r.json")));
    return Words{run.ports.at(0).revision == run.commit ? "ours" : run.ports[0].revision,
                 run.ports.at(1).revision};
  };
  EXPECT_EQ(revisions("--revision abc"), (Words{"ours", "abc"}));
  EXPECT_EQ(revisions("--revision openmp=abc"), (Words{"abc", ""}));
  for (const char* option : {"--revision abc", "--revision plain=abc", "--revision openmp="})
    EXPECT_EQ(workspace.run(command + option).status, 2) << option;
}

TEST(ClosingScreen, FitsAScreenAndPutsFailuresBeforeTimes) {
  braggbench::Run run;
  for (int n = 0; n < 400; ++n) {
    Result& result = run.results.emplace_back();
    result.case_name = fmt::format("case{}", n / 10);
    result.port = fmt::format("port{}", n % 10);
    result.precision = Precision::fp64;
    if (n % 10 == 9) result.verdict = {Status::fail, std::string(300, 'x'), {}};
    if (n % 10 != 9) result.timing.kernel_seconds = {n % 10 == 4 ? 0.5 : 2};
    if (n == 9) {
      EXPECT_EQ(closing_screen(run), "");
    }
  }
  const std::string screen = closing_screen(run);
  EXPECT_EQ(std::count(screen.begin(), screen.end(), '\n'), 22);
  EXPECT_LT(screen.size(), 22U * 101);
  EXPECT_THAT(screen,
              testing::ContainsRegex("port0 +40 passed.*fail case0 on port9.*case0 +500 ms port4"));
}

TEST(ClosingScreen, PutsWrongAnswersBeforeShortfallsAndCutsNoNumber) {
  braggbench::Run run;
  run.results.resize(30);
  for (Result& result : run.results) result.expectation = {Expectation::shortfall, "its class"};
  run.results.back() = {};
  run.results.back().verdict = {Status::fail, std::string(75, 'x') + " is 28.978412345678901", {}};
  const std::string screen = closing_screen(run);
  EXPECT_THAT(screen, HasSubstr("xxx is ...\npass"));
}

}  // namespace
}  // namespace braggbench::test
