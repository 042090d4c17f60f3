// The result file, JUnit, the HTML page and the terminal table.
#include "reports/formats.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "reports/table.hpp"
#include "reports/text.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kAwkwardText = R"(<script>alert("x")</script> & 'q' {0} \ Å)";
constexpr const char* kEscapedText =
    R"(&lt;script&gt;alert(&quot;x&quot;)&lt;/script&gt; &amp; &#39;q&#39; {0} \ Å)";

// One result of each status, with `text` wherever a user or a port chooses the words.
Run run_saying(const std::string& text) {
  Run run;
  run.machine.label = text;
  PortFacts& port = run.ports.emplace_back();
  port.name = port.revision = port.compiler = port.flags = port.device.details = text;
  for (std::size_t status = 0; status < kStatusNames.size(); ++status) {
    Result& result = run.results.emplace_back();
    result.case_name = result.port = result.variant = text;
    result.verdict.status = static_cast<Status>(status);
    if (result.verdict.status != Status::pass) result.verdict.reason = text;
  }
  return run;
}

// Every key that is written is described, and every key that is required is written.
void expect_keys_of_schema(const Json& object, const Json& schema) {
  for (const auto& entry : object.items()) {
    EXPECT_TRUE(schema.at("properties").contains(entry.key())) << entry.key();
  }
  for (const Json& key : schema.at("required")) {
    EXPECT_TRUE(object.contains(key.get<std::string>())) << key.dump();
  }
}

TEST(RunCommand, WritesThreeFilesAndAResultThatFollowsItsSchema) {
  const Workspace workspace;
  const Outcome outcome = workspace.run(
      "run --case one-pixel --port openmp:tuned --seconds 0.01 --processes 2 --out new/folder");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(workspace.file_names(),
              testing::ElementsAre("new", "new/folder", "new/folder/junit.xml",
                                   "new/folder/report.html", "new/folder/result.json"));

  const std::string text = workspace.read("new/folder/result.json");
  EXPECT_THAT(text, Not(HasSubstr(installation_root() / "lib")));
  const Json file = Json::parse(text);
  EXPECT_EQ(file.at("format_version").get<int>(), 1);
  EXPECT_THAT(file.at("started").get<std::string>(),
              testing::MatchesRegex("[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z"));
  EXPECT_TRUE(file.at("build").at("commit").is_string());
  EXPECT_TRUE(file.at("machine").at("cpu").is_string());
  EXPECT_TRUE(file.at("machine").contains("gpu"));
  EXPECT_TRUE(file.at("ports").at(0).at("library_hash").is_string());

  ASSERT_EQ(file.at("results").size(), 1U);
  const Json& result = file.at("results").at(0);
  Words identity;
  for (const char* key : {"case", "kernel", "port", "variant", "status"}) {
    identity.push_back(result.at(key).get<std::string>());
  }
  EXPECT_THAT(identity, testing::ElementsAre("one-pixel", "simulation", "openmp", "tuned", "pass"));
  EXPECT_LT(result.at("rel_l2").get<double>(), 1e-11);
  const auto kernel_seconds = result.at("kernel_seconds").get<std::vector<double>>();
  EXPECT_THAT(result.at("end_to_end_seconds").get<std::vector<double>>(),
              testing::Pointwise(testing::Ge(), kernel_seconds));
  const auto processes = result.at("sample_process").get<std::vector<int>>();
  ASSERT_EQ(processes.size(), kernel_seconds.size());
  EXPECT_THAT(processes, testing::IsSupersetOf({0, 0, 0, 1, 1, 1}));

  const Json schema = Json::parse(
      read_file(installation_root() / "share/braggbench/schema/result-1.schema.json").content);
  expect_keys_of_schema(file, schema);
  expect_keys_of_schema(file.at("machine"), schema.at("properties").at("machine"));
  expect_keys_of_schema(file.at("ports").at(0), schema.at("$defs").at("port"));
  expect_keys_of_schema(result, schema.at("$defs").at("result"));
}

TEST(ResultFile, KeepsUsersTextAsItIs) {
  const Json file = Json::parse(result_json(run_saying(kAwkwardText)));
  EXPECT_EQ(file.at("machine").at("label").get<std::string>(), kAwkwardText);
  for (const char* key : {"case", "port", "variant", "reason"}) {
    EXPECT_EQ(file.at("results").at(1).at(key).get<std::string>(), kAwkwardText);
  }
}

TEST(ResultFile, IsJsonWithNoResultsOrWithBrokenText) {
  EXPECT_TRUE(Json::accept(result_json({})));
  EXPECT_TRUE(Json::accept(result_json(run_saying("\xFF\x01\n"))));
}

TEST(Markup, KeepsUsersTextAsText) {
  const braggbench::Run run = run_saying(kAwkwardText);
  for (const std::string& markup : {html_page(run), junit_xml(run)}) {
    EXPECT_THAT(markup, HasSubstr(kEscapedText));
    for (const char* raw : {"<script>alert", "\"x\"", "'q'", " & "}) {
      EXPECT_THAT(markup, Not(HasSubstr(raw)));
    }
  }
}

TEST(Text, LosesControlCharactersAndBrokenUtf8) {
  const braggbench::Run run = run_saying("a\x1B[2J\xC3(\xED\xA0\x80z");
  const std::string row = TableLayout{}.row(run.results.at(1));
  for (const std::string& text : {html_page(run), junit_xml(run), row}) {
    EXPECT_THAT(text, HasSubstr("a\uFFFD[2J\uFFFD(\uFFFDz"));
    EXPECT_THAT(text, Not(HasSubstr("\x1B")));
  }
}

TEST(JUnit, NeverShowsASkipAsAPass) {
  const std::string xml = junit_xml(run_saying("x"));
  EXPECT_THAT(xml, HasSubstr(R"(tests="6" failures="1" errors="2" skipped="2")"));
  for (const char* element :
       {R"(<failure message="fail: x")", R"(<error message="crash: x")",
        R"(<error message="timeout: x")", R"(<skipped message="unsupported: x")",
        R"(<skipped message="unavailable: x")"}) {
    EXPECT_THAT(xml, HasSubstr(element));
  }
}

TEST(Page, ShowsARunThatCheckedNothingAsNoSuccess) {
  EXPECT_THAT(html_page(braggbench::Run{}), HasSubstr(R"(class="summary unavailable")"));
  EXPECT_THAT(html_page(run_saying("x")), HasSubstr(R"(class="summary fail")"));
}

TEST(Page, GivesNoThreadCountForAPortThatStatesNone) {
  EXPECT_THAT(html_page(run_saying("x")), Not(HasSubstr("0 threads")));
}

TEST(Table, QuotesMediansInAFittingUnit) {
  Result result;
  result.work = {5e6, "samples"};
  result.timing = {{9, 2e-3, 1e-3, 3e-3}, {0.99999}, {}, {4e-6}};
  const ResultCells cells(result);
  EXPECT_EQ(cells.kernel_time, "2.5 ms");
  EXPECT_EQ(cells.end_to_end_time, "1 s");
  EXPECT_EQ(cells.process_time, "4 us");
  EXPECT_EQ(cells.nominal_rate, "2.0e+09 samples/s");
}

}  // namespace
}  // namespace braggbench::test
