// Markdown, CSV and Google Benchmark's JSON. ci/check-page gives them to real readers.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "reports/time_interval.hpp"
#include "tests/helpers/program.hpp"
#include "tests/reports/viewer/runs.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Markdown, HasTheFailuresWithTheirDiagnosesThenTheMatrixAndTimes) {
  Result failure = result_failing("b", "pixel (1, 2) is 0");
  failure.diagnosis = {"only the last row", "it shrinks to 2 pixels"};
  const std::vector runs{run_numbered(0, {result_taking("a", {2e-3}), failure})};
  EXPECT_EQ(markdown_summary(runs), R"(## braggbench: 1 passed, 1 failed

On node, at 2000-01-01T00:00:00Z, commit c0

### Failures

- **fail** b on cuda:tuned: pixel (1, 2) is 0
  - only the last row
  - it shrinks to 2 pixels

### Verdicts

| simulation | cuda:tuned |
|---|---|
| a | pass |
| b | **FAIL** |

### Median times

| Case | Port | Kernel | End to end | Relative L2 | Limit |
|---|---|---|---|---|---|
| a | cuda:tuned | 2 ms | 2 ms |  |  |

)");
}

TEST(Markdown, SaysThatNothingWasChecked) {
  EXPECT_THAT(markdown_summary(std::vector{run_numbered(0, {})}), HasSubstr("nothing was checked"));
}

TEST(Markdown, NeverLetsAPassHideAFailureOfTheSameName) {
  const std::vector runs{run_numbered(0, {result_failing("a", "x"), result_taking("a", {})})};
  EXPECT_THAT(markdown_summary(runs), HasSubstr("| a | **FAIL** |"));
}

TEST(Markdown, EscapesWhatWouldBeMarkup) {
  for (const auto& [text, escaped] : {std::pair{"<script>&", "&lt;script&gt;&amp;"},
                                      {R"(a|b\|c)", R"(a\|b\\\|c)"},
                                      {"![a](b) *c* `d`", R"(!\[a\](b) \*c\* \`d\`)"},
                                      {"a\n# b", R"(a \# b)"},
                                      {"    - a - b", R"(\- a - b)"},
                                      {"=1", R"(\=1)"},
                                      {"12. a 1.5", R"(12\. a 1.5)"},
                                      {"http://a www.b", R"(http\://a www\.b)"}}) {
    EXPECT_EQ(escape_markdown(text), escaped);
  }
}

TEST(Csv, EscapesQuotesAndWhatWouldBeAFormula) {
  for (const auto& [text, escaped] : {std::pair{"=1+1", R"("'=1+1")"},
                                      {"+1", R"("'+1")"},
                                      {"-1", R"("'-1")"},
                                      {"\t@a", R"("' @a")"},
                                      {"a,\"b\"\nc=", R"("a,""b"" c=")"},
                                      {"", ""}}) {
    EXPECT_EQ(escape_csv(text), escaped);
  }
}

TEST(Exports, KeepEveryNameAsText) {
  const std::string name = R"(=<script>"x")";
  Result timed = result_taking(name, {1});
  timed.port = timed.variant = timed.kernel = timed.input_hash = timed.work.unit = name;
  Result failure = result_failing(name, name);
  failure.diagnosis = {name};
  std::vector runs{run_numbered(0, {timed, failure})};
  runs[0].machine.label = runs[0].commit = runs[0].started = name;

  for (const std::string& text : {markdown_summary(runs), junit_xml(runs[0]), html_page(runs)}) {
    EXPECT_THAT(text, HasSubstr("=&lt;script&gt;"));
    EXPECT_THAT(text, Not(HasSubstr("=<script>")));
  }
  const std::string table = csv_table(runs);
  EXPECT_EQ(occurrences(table, R"("'=<script>""x""")"), 14);
  EXPECT_EQ(occurrences(table, "="), 14);
  EXPECT_EQ(nlohmann::json::parse(benchmark_json(runs))["context"]["host_name"].get<std::string>(),
            name);
}

TEST(Csv, HasARowForEachResultOfEachRunAndNoTimeForAFailure) {
  const std::vector runs{run_numbered(0, {result_taking("a", {1, 1, 1})}),
                         run_numbered(1, {result_failing("a", "wrong")})};
  const std::string table = csv_table(runs);
  EXPECT_EQ(occurrences(table, ","), 3 * 23);
  EXPECT_THAT(table,
              HasSubstr(R"("c0","node","a","simulation","cuda","tuned",,,pass,,0,0,1,1,1,1,3,3,)"));
  EXPECT_THAT(table, testing::EndsWith("fail,,0,0,,,,,0,0,,,\"wrong\",\r\n"));
}

TEST(TimeInterval, GoesByProcessesNotBySamples) {
  Timing timing{{1, 1, 1, 2, 2, 2, 4, 4, 4}, {}, {0, 0, 0, 1, 1, 1, 2, 2, 2}, {}};
  const TimeInterval time = interval_of(timing).value();
  const double factor = std::pow(2, 4.30265 / std::sqrt(3));  // Student's t for two degrees
  EXPECT_NEAR(time.low_s, 2 / factor, 1e-3);
  EXPECT_NEAR(time.high_s, 2 * factor, 1e-2);
  EXPECT_FALSE(time.is_of_one_process);

  timing.sample_process.assign(9, 0);
  EXPECT_TRUE(interval_of(timing).value().is_of_one_process);
  EXPECT_FALSE(interval_of({}));
}

TEST(BenchmarkJson, HasARepetitionForEachProcessOfTheLatestTimes) {
  Result latest = result_taking("a", {1e-6, 2e-6, 9e-6, 4e-6});
  latest.timing.sample_process = {0, 0, 0, 1};
  const std::vector runs{run_numbered(0, {result_taking("a", {7}), result_taking("b", {7})}),
                         run_numbered(1, {latest, result_failing("b", "wrong")}),
                         run_numbered(2, {result_taking("a", {})})};
  const auto file = nlohmann::json::parse(benchmark_json(runs));
  std::vector<std::pair<std::string, long>> times;
  for (const auto& entry : file.at("benchmarks"))
    times.emplace_back(entry.at("name"), std::lround(entry.at("real_time").get<double>()));
  EXPECT_EQ(times, (decltype(times){{"a/cuda:tuned", 2000},
                                    {"a/cuda:tuned", 4000},
                                    {"a/cuda:tuned_mean", 3000},
                                    {"a/cuda:tuned_median", 3000},
                                    {"a/cuda:tuned_stddev", 1414}}));
  EXPECT_EQ(file.at("context").at("untimed").dump(), R"({"b/cuda:tuned":"fail"})");
}

TEST(BenchmarkJson, RefusesTwoMachinesOrNoTime) {
  std::vector runs{run_numbered(0, {result_taking("a", {})}), run_numbered(1, {})};
  const auto convert = [&] { benchmark_json(runs); };
  EXPECT_THAT(convert, testing::ThrowsMessage<std::exception>(HasSubstr("no result has a time")));
  runs[1].machine.label = "other";
  EXPECT_THAT(convert, testing::ThrowsMessage<std::exception>(HasSubstr("'node' and 'other'")));
}

TEST(Report, ChoosesTheFormatByTheEndingAndReplacesItsOwnFiles) {
  const Workspace workspace;
  workspace.write("a.json", result_json(run_numbered(0, {result_taking("format_version", {1})})));
  for (const auto& [name, start] : {std::pair{"b.html", "<!DOCTYPE"},
                                    {"b.MD", "## braggbench"},
                                    {"b.csv", "format_version,"},
                                    {"b.json", "{\n \"context\""},
                                    {"b.json", "{\n \"context\""}}) {
    const Outcome outcome = workspace.run("report a.json --out", {name});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(workspace.read(name), StartsWith(start));
  }
  const Outcome refusal = workspace.run("report a.json --out b.xml");
  EXPECT_EQ(refusal.status, 2);
  EXPECT_THAT(refusal.err, HasSubstr("must end in .html, .md, .csv or .json"));
}

TEST(Report, NeverReplacesAResultFile) {
  const Workspace workspace;
  const std::string text = result_json(run_numbered(0, {result_taking("benchmarks", {1})}));
  for (const char* name : {"a.json", "other.json", "misnamed.csv"}) workspace.write(name, text);
  workspace.write("cut.json", text.substr(0, 9));
  workspace.link("link.html", workspace.path("other.json"));
  for (const char* name : {"a.json", "other.json", "misnamed.csv", "cut.json", "link.html"}) {
    const std::string before = workspace.read(name);
    const Outcome refusal = workspace.run("report a.json --out", {name});
    EXPECT_EQ(refusal.status, 2) << name;
    EXPECT_THAT(refusal.err, testing::ContainsRegex("would (replace|overwrite)"));
    EXPECT_EQ(workspace.read(name), before);
  }
}

}  // namespace
}  // namespace braggbench::test
