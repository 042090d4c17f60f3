// Ceilings, the porting study's figures, and the `report` command.
#include "reports/study.hpp"

#include <gmock/gmock.h>

#include "reports/formats.hpp"
#include "reports/result_reader.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

struct Time {
  std::string case_name;
  std::string port;
  double seconds;  // 0: it failed
};

Run run_on(const std::string& gpu, const std::vector<Time>& times) {
  Run run;
  run.machine.gpu = gpu;
  run.machine.label = run.machine.models();
  for (const Time& time : times) {
    PortFacts& port = run.ports.emplace_back();
    port.name = time.port;
    port.is_gpu = true;
    port.source_lines = 123;
    Result& result = run.results.emplace_back();
    result.case_name = time.case_name;
    result.port = time.port;
    result.variant = "tuned";
    result.precision = Precision::fp64;
    result.verdict.rel_l2 = 1e-15;
    result.verdict.status = time.seconds > 0 ? Status::pass : Status::fail;
    if (time.seconds > 0) result.timing.kernel_seconds = {time.seconds};
  }
  return run;
}

std::vector<Run> two_machines() {
  return {run_on("A", {{"x", "cuda", 1},
                       {"y", "cuda", 1},
                       {"x", "kokkos-cuda", 2},
                       {"y", "kokkos-cuda", 8},
                       {"only-here", "kokkos-cuda", 0}}),
          run_on("B", {{"x", "kokkos-hip", 3}, {"y", "kokkos-hip", 5}})};
}

TEST(Study, TellsOpenMpOffloadFromOpenMp) {
  EXPECT_EQ(family_of("openmp-target"), "openmp-target");
  EXPECT_EQ(family_of("openmp"), "openmp");
  EXPECT_EQ(family_of("kokkos-sycl"), "kokkos");
}

TEST(Study, GivesPennycooksMeasureOverTheSharedCases) {
  const auto runs = two_machines();
  const auto rows = Study(runs).portabilities({"A", "B"});
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].family, "cuda");
  EXPECT_EQ(rows[0].over_all(), 0);
  EXPECT_EQ(rows[0].where_it_runs(), 1);
  EXPECT_EQ(rows[1].cases, 2);
  EXPECT_THAT(rows[1].efficiencies, ElementsAre(Pair("A", DoubleEq(0.25)), Pair("B", 1)));
  EXPECT_DOUBLE_EQ(rows[1].over_all(), 2 / (4.0 + 1));
}

TEST(Study, RatesAPortOnTheCasesThatItTook) {
  const std::vector runs{
      run_on("A", {{"x", "cuda", 1}, {"x", "sycl", 2}, {"fft", "cuda", 1}, {"fft", "hip", 1}})};
  const auto rows = Study(runs).portabilities({"A"});
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].cases, 2);
  EXPECT_EQ(rows[2].family, "sycl");
  EXPECT_EQ(rows[2].cases, 1);
  EXPECT_DOUBLE_EQ(rows[2].over_all(), 0.5);
}

TEST(Study, GivesNoCreditForACaseThatOnePortAloneRanButCountsItsFailure) {
  std::vector runs{run_on("A", {{"x", "cuda", 1}, {"x", "sycl", 4}, {"y", "sycl", 1}})};
  EXPECT_DOUBLE_EQ(Study(runs).portabilities({"A"}).at(1).over_all(), 0.25);
  runs.push_back(run_on("A", {{"y", "sycl", 0}}));
  EXPECT_EQ(Study(runs).portabilities({"A"}).at(1).over_all(), 0);
}

TEST(Study, ComparesAnOutsidePortWithTheBestOfItsClass) {
  for (const char* variant : {"fast", "baseline", "tuned"}) {
    auto run =
        run_on("A", {{"x", "cuda", 20}, {"x", "cuda", 1}, {"x", "cuda", 0.5}, {"x", "mine", 10}});
    run.results[0].variant = "baseline";
    run.results[2].variant = "mixed";
    run.results[2].precision = Precision::mixed;
    run.results[3].variant = variant;
    const std::vector runs{run};
    EXPECT_THAT(html_page(runs, {}, {}), HasSubstr(R"(<td class="behind">10.00 )")) << variant;
    const auto rows = Study(runs).portabilities({"A"});
    const auto mine =
        std::find_if(rows.begin(), rows.end(), [](auto& row) { return row.family == "mine"; });
    EXPECT_DOUBLE_EQ(mine->over_all(), 0.1);
  }
}

TEST(Study, PutsAPortThatStatesNoThreadsBesideOursAndGivesNoRatioToOneThatIsAlone) {
  auto runs = std::vector{run_on("A", {{"x", "openmp", 1}, {"x", "mine", 10}})};
  for (PortFacts& port : runs[0].ports) port.is_gpu = false;
  runs[0].ports[0].device.threads = 8;
  EXPECT_THAT(html_page(runs, {}, {}), HasSubstr(R"(<td class="behind">10.00 )"));
  runs[0].ports[1].device.threads = 1;
  EXPECT_THAT(html_page(runs, {}, {}), Not(HasSubstr(R"(class="level")")));
}

TEST(Study, DropsAPortsTimeOnceItFails) {
  auto runs = two_machines();
  runs.push_back(run_on("B", {{"y", "kokkos-hip", 0}}));
  EXPECT_EQ(Study(runs).portabilities({"A", "B"}).at(1).over_all(), 0);
}

TEST(Study, ForgetsAFailureOnceThePortPassesAgain) {
  auto runs = std::vector{run_on("A", {{"x", "cuda", 0}}), run_on("A", {{"x", "cuda", 1}})};
  runs[1].results[0].timing = {};
  EXPECT_THAT(Study(runs).tasks(), testing::IsEmpty());
}

TEST(Report, RefusesANegativeTime) {
  braggbench::Run run = run_on("A", {{"x", "cuda", 1}});
  run.results[0].timing.kernel_seconds = {-1};
  EXPECT_THAT(
      [&] {
        read_result({"a.json", result_json(run)});
      },
      testing::ThrowsMessage<std::exception>(HasSubstr("a.json: results[0].kernel_seconds")));
}

TEST(Study, NeverComparesDifferentInputs) {
  auto runs = two_machines();
  for (Result& result : runs[1].results) result.input_hash = "other";
  EXPECT_THAT(Study(runs).processor_groups(), ElementsAre(ElementsAre("A"), ElementsAre("B")));
}

TEST(Study, KeepsItsTableWhenOneRunSharesNoCase) {
  auto runs = two_machines();
  runs.push_back(run_on("0", {{"z", "hip", 1}}));
  EXPECT_THAT(Study(runs).processor_groups(), ElementsAre(ElementsAre("A", "B"), ElementsAre("0")));
  EXPECT_THAT(html_page(runs), HasSubstr("<td>kokkos</td><td>2</td><td>0.40</td>"));
}

TEST(Study, KeepsItsTableWhenOneRunSharesFewCases) {
  auto runs = two_machines();
  runs.push_back(run_on("C", {{"x", "hip", 1}}));
  const Study study(runs);
  EXPECT_THAT(study.processor_groups(),
              ElementsAre(ElementsAre("A", "B", "C"), ElementsAre("A", "B")));
  const auto rows = study.portabilities({"A", "B"});
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[1].cases, 2);
  EXPECT_DOUBLE_EQ(rows[1].over_all(), 0.4);
}

TEST(Study, ShowsRatiosAndKeepsNamesAsText) {
  const std::vector runs{run_on("<b>", {{"<i>", "<u>", 2e-3}, {"<i>", "cuda", 1e-3}})};
  const std::string page = html_page(runs);
  EXPECT_THAT(page, HasSubstr("2.00 <small>2 ms, tuned</small>"));
  EXPECT_THAT(page, HasSubstr("&lt;i&gt; on &lt;u&gt;:tuned"));
  EXPECT_THAT(page, HasSubstr("<td>cuda</td><td>123</td>"));
  for (const char* tag : {"<b>", "<i>", "<u>"}) EXPECT_THAT(page, Not(HasSubstr(tag)));
}

TEST(Limit, IsTheResourceNeededForLongest) {
  const bb_operations work{0, 10, 30, 20, 100, 5};
  EXPECT_THAT(binding_limit(work, {0, 100, 50, 10, 1000, 0}, 4).value(),
              testing::FieldsAre("special", 0.5));
  EXPECT_THAT(binding_limit(work, {0, 100, 50, 0, 1000, 0}, 2).value(),
              testing::FieldsAre("fp32", DoubleEq(0.65)));
  EXPECT_FALSE(binding_limit(work, {}, 1));
}

TEST(Report, ReadsBackAllThatBenchWrote) {
  const Workspace workspace;
  const Outcome outcome = workspace.run(
      "bench --case exafel-noise-cpu --port openmp:tuned --seconds 0.01 --json a.json");
  ASSERT_EQ(outcome.status, 0) << outcome;
  braggbench::Run run = read_result(read_file(workspace.path("a.json")));
  EXPECT_EQ(result_json(run), workspace.read("a.json"));
  EXPECT_GT(run.machine.cpu_ceilings.value().fp64, 0);
  EXPECT_EQ(run.results.at(0).limit.value().resource, "memory");
  EXPECT_GT(run.ports.at(0).source_lines, 100);

  run.results.at(0).functions = {{"sum<float>", 96, 8, 1024, 128, 0.25}};
  const std::vector again{read_result({"b.json", result_json(run)})};
  EXPECT_THAT(html_page(again), HasSubstr("<td>sum&lt;float&gt;</td><td>96</td><td>8</td>"
                                          "<td>1024</td><td>128</td><td>25%</td>"));
}

TEST(Report, NamesAndSkipsADamagedFileInAFolderButRefusesANamedOne) {
  const Workspace workspace;
  const std::string text = result_json(two_machines().front());
  workspace.write("good.json", text);
  workspace.write("cut.json", text.substr(0, text.size() / 2));
  workspace.write("new.json", R"({"format_version": 2})");
  for (const auto& [file, cause] : {std::pair{"cut.json", "cut.json is not JSON"},
                                    {"new.json", "format_version is 2"},
                                    {"absent.json", "absent.json"}}) {
    const Outcome refusal = workspace.run("report --out page.html good.json", {file});
    EXPECT_EQ(refusal.status, 2);
    EXPECT_THAT(refusal.err, HasSubstr(cause));
  }
  EXPECT_EQ(workspace.run("report . --out good.json").status, 2);
  EXPECT_THAT(workspace.file_names(), ElementsAre("cut.json", "good.json", "new.json"));

  const Outcome outcome = workspace.run("report . --out page.html");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("cut.json"));
  EXPECT_THAT(workspace.read("page.html"), HasSubstr("Porting study"));
}

}  // namespace
}  // namespace braggbench::test
