// The selftest catches every fault, and can itself fail.
#include "validate/faults/selftest.hpp"

#include <algorithm>
#include <set>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

Fault fault_named(std::string_view name) {
  for (const Fault& fault : known_faults()) {
    if (fault.name == name) return fault;
  }
  throw std::invalid_argument("no such fault");
}

// As "noise stray-write", since some faults are in every kernel.
std::map<std::string, json> faults_by_name(const std::string& text) {
  const json report = json::parse(text);
  EXPECT_EQ(report.at("format_version"), 1);
  std::map<std::string, json> faults;
  for (const json& fault : report.at("faults"))
    faults[fault.at("kernel").get<std::string>() + " " + fault.at("name").get<std::string>()] =
        fault;
  return faults;
}

void expect_caught_as_listed(const Fault& fault, const json& entry) {
  SCOPED_TRACE(entry.dump());
  EXPECT_EQ(entry.at("caught"), true);
  Words expected;
  if (fault.likely_case != nullptr) expected.emplace_back(fault.likely_case);
  if (fault.large_case != nullptr) expected.emplace_back(fault.large_case);
  Words cases;
  for (const json& found : entry.at("catches")) {
    cases.push_back(found.at("case"));
    EXPECT_TRUE(found.at("margin").is_null() || found.at("margin") > 1);
  }
  if (!fault.is_timed) {  // a disturbance may leave such a one to the next case
    EXPECT_EQ(cases, expected);
  }
  EXPECT_TRUE(fault.likely_case != nullptr || entry.at("name") == "index-overflow");
}

// One test, since a run takes many seconds.
TEST(SelftestCommand, CatchesEveryFaultAndTheLostSpotOnASampleOfExafel) {
  const Workspace workspace;
  const Outcome outcome = workspace.run("selftest --json faults.json");
  ASSERT_EQ(outcome.status, 0) << outcome;
  const auto entries = faults_by_name(workspace.read("faults.json"));
  ASSERT_EQ(entries.size(), known_faults().size());
  EXPECT_GE(entries.size(), 40U);
  std::set<std::string> kernels;
  for (const Fault& fault : known_faults()) {
    expect_caught_as_listed(fault, entries.at(std::string(fault.kernel) + " " + fault.name));
    kernels.insert(fault.kernel);
    EXPECT_THAT(outcome.out, testing::HasSubstr(fault.name));
  }
  EXPECT_EQ(kernels.size(), 9U);
  for (const std::string& kernel : kernels) {
    for (const char* kind : {"stale-by-size", "update-ignored", "batch-reversed",
                             "input-overwritten", "capped-at-65536", "one-element-lost",
                             "rare-race", "blank-as-fp32", "work-in-upload", "not-synchronised"}) {
      EXPECT_TRUE(entries.contains(kernel + " " + kind)) << kernel << " " << kind;
    }
  }

  const json& sampled = entries.at("simulation weak-spot-culled").at("catches").back();
  EXPECT_EQ(sampled.at("elements"), 9'000'000);
  EXPECT_LT(sampled.at("checked"), 90'000);
  EXPECT_LT(sampled.at("wrong"), 5);
}

TEST(SelftestCommand, ExitsWith1WhenTheSuiteLetsAFaultThrough) {
  Workspace workspace;
  const fs::path cases = workspace.path("share/braggbench/cases");
  fs::create_directories(cases);
  fs::copy(find_case("one-pixel").file.path(), cases);
  fs::create_directory(workspace.path("bin"));
  fs::copy(braggbench_path(), workspace.path("bin"));
  workspace.link("lib", installation_root() / "lib");
  workspace.program = workspace.path("bin/braggbench");

  const Outcome outcome = workspace.run("selftest --json faults.json");
  ASSERT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("mask-ignored .* ESCAPED +it passes"));
  const auto entries = faults_by_name(workspace.read("faults.json"));
  EXPECT_EQ(entries.at("simulation cell-transposed").at("catches").at(0).at("case"), "one-pixel");
  for (const char* name :
       {"simulation mask-ignored", "simulation index-overflow", "noise stray-write"})
    EXPECT_EQ(entries.at(name).at("caught"), false) << name;
}

TEST(SelftestCommand, RefusesAFileThatItCannotWriteBeforeItStarts) {
  const Outcome outcome = Workspace().run("selftest --json missing/faults.json");
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_EQ(outcome.out, "");
}

TEST(Selftests, CountNoCatchIfThePortIsWrongWithoutTheFault) {
  Selftest selftest(
      {find_case("one-pixel")}, [](const std::string&) {}, "cell-transposed");
  const FaultOutcome outcome = selftest(fault_named("half-pixel"));
  EXPECT_FALSE(outcome.is_caught());
  EXPECT_THAT(outcome.escape, testing::HasSubstr("even without the fault"));
}

TEST(Selftests, CountNoCrashThatTheFaultDoesNotExplain) {
  Selftest selftest({find_case("large-crystal")}, [](const std::string&) {});
  Fault fault = fault_named("table-bounds-unset");
  EXPECT_TRUE(selftest(fault).is_caught());
  fault.crash = "another error";
  EXPECT_THAT(selftest(fault).escape, testing::HasSubstr("does not explain"));
}

TEST(Selftests, CountOnlyAFailureAsTheCatchOfAWrongAnswer) {
  const Fault fault = fault_named("half-pixel");
  EXPECT_TRUE(is_catch(fault, {Status::fail, {}, {}}));
  for (const Status status :
       {Status::pass, Status::crash, Status::timeout, Status::unsupported, Status::unavailable}) {
    EXPECT_FALSE(is_catch(fault, {status, {}, {}})) << name_of(status);
  }
}

}  // namespace
}  // namespace braggbench::test
