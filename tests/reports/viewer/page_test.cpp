// The page's order, and what it makes of a history. ci/check-page opens it in a browser.
#include <gmock/gmock.h>

#include "reports/current_runs.hpp"
#include "reports/formats.hpp"
#include "support/seeded.hpp"
#include "tests/helpers/program.hpp"
#include "tests/reports/viewer/runs.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The last of its cases becomes a fifth slower after three fifths of the runs.
std::vector<Run> history_with_a_step(int run_count, int case_count) {
  std::vector<Run> runs;
  for (int number = 0; number < run_count; ++number) {
    std::vector<Result> results;
    for (int n = 0; n < case_count; ++n) {
      const double level = n + 1 == case_count && 5 * number >= 3 * run_count ? 1.2 : 1;
      const double seconds = level * (1 + 0.02 * seeded_uniform(1, number, n));
      results.push_back(result_taking(fmt::format("case{:03}", n), {seconds}));
    }
    runs.push_back(run_numbered(number, std::move(results)));
  }
  return runs;
}

TEST(Page, StartsWithTheVerdictsAndLeavesOutEmptySections) {
  Result failure = result_failing("b", "wrong");
  failure.diagnosis = {"only the last row"};
  const std::string page = html_page(run_numbered(0, {result_taking("a", {1, 2, 4}), failure}));
  std::vector<std::size_t> places;
  for (const char* part :
       {"class=\"matrix\"", "only the last row", "357 ms \u2013 11.2 s<", "<h2>Machines"})
    places.push_back(page.find(part));
  EXPECT_THAT(places, testing::Each(testing::Ne(std::string::npos)));
  EXPECT_TRUE(std::is_sorted(places.begin(), places.end()));
  for (const char* heading : {"<h2>History", "<h2>Images"})
    EXPECT_THAT(page, Not(HasSubstr(heading)));
}

TEST(Page, StaysSmallForFiveThousandRunsAndShowsTheirChangePoint) {
  const auto runs = history_with_a_step(5000, 4);
  const std::string page = html_page(runs);
  EXPECT_LT(page.size(), 50'000);
  EXPECT_EQ(occurrences(page, "class=\"matrix\""), 1);
  EXPECT_EQ(occurrences(page, "class=\"change\""), 1);
  EXPECT_THAT(page, HasSubstr("commits c2999..c3000"));
  EXPECT_THAT(page, HasSubstr("Of 4 series in 5000 runs, 1 regressed"));
  EXPECT_LT(markdown_summary(runs).size(), 1000);
}

TEST(Page, DrawsARegressionHoweverManySeriesItLeavesOut) {
  const std::string page = html_page(history_with_a_step(40, 200));
  EXPECT_EQ(occurrences(page, "class=\"chart named\""), 150);
  EXPECT_THAT(page, HasSubstr("The first 150 are drawn"));
  EXPECT_LT(page.find("<strong>case199 on"), page.find("<strong>case000 on"));
}

TEST(Page, DrawsASeriesThatOnlyFailedAndOneOfNoTime) {
  const std::vector results{result_failing("a", "wrong"), result_taking("b", {0, 0})};
  const std::string page =
      html_page(std::vector{run_numbered(0, results), run_numbered(1, results)});
  EXPECT_EQ(occurrences(page, "class=\"chart named\""), 2);
  EXPECT_THAT(page, HasSubstr(">fails</span>"));
  EXPECT_THAT(page, Not(HasSubstr("nan%")));
}

TEST(Report, HeedsTheChangesThatAFolderAccepts) {
  const Workspace workspace;
  for (const braggbench::Run& run : history_with_a_step(40, 1))
    workspace.write(run.commit + ".json", result_json(run));
  workspace.write(
      "baselines.toml",
      "format_version = 1\n[[accepted]]\ncommit = \"c24\"\nreason = \"<more> terms\"\n");
  const Outcome outcome = workspace.run("report . --out page.html");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(workspace.read("page.html"), HasSubstr("0 regressed and 1 more changed"));
  EXPECT_THAT(workspace.read("page.html"), HasSubstr("Accepted: &lt;more&gt; terms"));
}

TEST(CurrentRuns, AreThoseWithALatestVerdictOrTime) {
  std::vector runs{
      run_numbered(0, {result_taking("a", {1})}), run_numbered(1, {result_taking("a", {1})}),
      run_numbered(2, {result_taking("a", {1})}), run_numbered(3, {result_failing("b", "wrong")}),
      run_numbered(4, {result_taking("a", {})}),  run_numbered(5, {result_taking("a", {})})};
  runs[0].machine.label = "other";
  const CurrentRuns current(runs);
  EXPECT_THAT(current.shown, ElementsAre(&runs[5], runs.data(), &runs[3], &runs[2]));
  EXPECT_THAT(current.note, HasSubstr("2 of the 6 runs"));
}

TEST(CurrentRuns, AreFewAndSaySo) {
  std::vector<braggbench::Run> runs(100);
  for (int n = 0; n < 100; ++n) runs[n] = run_numbered(n, {result_taking(std::to_string(n), {1})});
  const CurrentRuns current(runs);
  EXPECT_EQ(current.shown.size(), 12);
  EXPECT_EQ(current.note, "Of 100 runs with current results, only 12 are shown.");
}

}  // namespace
}  // namespace braggbench::test
