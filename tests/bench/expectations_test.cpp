// A project's policy, through --expect.
#include "bench/expectations.hpp"

#include <gmock/gmock.h>

#include "tests/helpers/program.hpp"
#include "tests/helpers/results.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Policy : public testing::Test {
 protected:
  Policy() {
    workspace.environment = {{"BRAGGBENCH_PORT_PATH", installation_root() / "test-ports"}};
  }

  [[nodiscard]] Outcome validate(const std::string& selection, const std::string& entries,
                                 const std::string& least_class = "fp64") const {
    workspace.write("policy.toml",
                    "format_version = 1\nleast_class = '" + least_class + "'\n" + entries);
    return workspace.run("validate --expect policy.toml --json r.json --junit j.xml " + selection);
  }

  Workspace workspace;
};

TEST_F(Policy, FailsACaseThatIsDeclinedWithoutLeave) {
  const std::string selection =
      "--case square --case noise-one-pixel --port plain --port reference";
  const std::string noise = "[[declined]]\nkernel = 'noise'\nreason = 'Not ported'\n";
  const Outcome outcome = validate(selection, noise);
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("2 unsupported; 1 as expected; 1 short of the policy"));
  EXPECT_THAT(workspace.read("j.xml"), HasSubstr(R"(failures="1" errors="0" skipped="1")"));

  const std::string square = "[[declined]]\ncase = 'squ*'\nreason = 'One cell only'\nport = ";
  EXPECT_EQ(validate(selection, noise + square + "'another'").status, 1);
  EXPECT_EQ(validate(selection, noise + square + "['another', 'plain']").status, 0);
}

TEST_F(Policy, PointsToAMisspeltNameAndAMisplacedKey) {
  const std::string selection = "--case square --port plain --port reference";
  const std::string entry = "[[declined]]\nreason = 'x'\ncase = ";
  EXPECT_THAT(validate(selection, entry + "['sqaure', 'round']").err,
              testing::AllOf(HasSubstr("case 'sqaure' fits nothing in this run; did you mean"),
                             Not(HasSubstr("round"))));
  EXPECT_THAT(validate(selection, entry + "['sqaure', 'square']").err, Not(HasSubstr("sqaure")));
  EXPECT_THAT(validate(selection, entry + "'square'\nleast_class = 'fp32'").err,
              HasSubstr("least_class must stand above the first entry"));
  EXPECT_EQ(validate(selection + " --expect policy.toml", entry + "'square'").status, 2);
}

TEST_F(Policy, ExcusesARandomProblemOnlyIfItIsBeyondAPermittedClass) {
  const Expectations policy(InputFile{"p.toml", "format_version = 1\nleast_class = 'mixed'"});
  const auto is_excused = [&](std::string suite, Precision precision, std::uint64_t checked) {
    Result result;
    result.suites = {std::move(suite)};
    result.precision = precision;
    result.verdict.status = Status::unsupported;
    result.verdict.checked = checked;
    return policy.outcome_for(result).value().outcome == Expectation::excused;
  };
  EXPECT_TRUE(is_excused("random", Precision::mixed, 2));
  EXPECT_FALSE(is_excused("random", Precision::mixed, 0));  // the port declined it
  EXPECT_FALSE(is_excused("random", Precision::fp32, 2));
  EXPECT_FALSE(is_excused("quick", Precision::mixed, 2));
}

TEST_F(Policy, DoesNotMakeARunThatCheckedNothingASuccess) {
  EXPECT_EQ(
      validate("--case square --port plain", "[[declined]]\nport = 'plain'\nreason = 'x'").status,
      3);
}

TEST_F(Policy, FailsAClassBelowItsLeast) {
  const Outcome outcome = validate("--case one-pixel --port openmp", "");
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("its class is mixed, and the policy's least is fp64"));
  EXPECT_EQ(validate("--case one-pixel --port openmp", "", "mixed").status, 0);
}

TEST_F(Policy, ExcusesAKnownFailureAndNoOtherAndReportsItsEnd) {
  const std::string known = "[[fails]]\ncase = 'square'\nreason = 'Half a <pixel> off'";
  const Outcome excused =
      validate("--case square --port faults:half-pixel --port reference", known);
  EXPECT_EQ(excused.status, 0) << excused;
  EXPECT_THAT(excused.out, HasSubstr("expected: Half a <pixel> off"));
  EXPECT_THAT(excused.out, HasSubstr("unexpected pass: the policy lists it as failing"));
  EXPECT_THAT(workspace.read("j.xml"), HasSubstr("expected: Half a &lt;pixel&gt; off"));
  EXPECT_THAT(workspace.read("j.xml"), Not(HasSubstr("<failure")));
  EXPECT_EQ(entries_of(workspace.read("r.json")).at(0).status, "fail");
  ASSERT_EQ(workspace.run("report r.json --out page.html").status, 0);
  EXPECT_THAT(workspace.read("page.html"), HasSubstr(R"("summary pass">1 passed, 1 failed; 1 as)"));

  EXPECT_EQ(validate("--case square --case one-pixel --port faults:half-pixel", known).status, 1);
  const std::string declined = "[[declined]]\ncase = 'square'\nreason = 'x'";
  EXPECT_EQ(validate("--case square --port faults:half-pixel", declined).status, 1);
}

TEST_F(Policy, IsRefusedWithTheCauseIfItIsFaulty) {
  for (const auto& [entries, cause] :
       {std::pair{"[[declined]]\ncase = 'square'", "reason"},
        {"[[declined]]\ncase = 'square'\nreason = ' '", "reason is empty"},
        {"[[fails]]\nreason = 'All of it'", "needs a case"},
        {"[[fails]]\ncase = []\nreason = 'x'", "case is empty"},
        {"[[declined]]\nkernel = 'nois'\nreason = 'x'", "did you mean noise"},
        {"[[decline]]\ncase = 'square'\nreason = 'x'", "did you mean declined"}}) {
    const Outcome outcome = validate("--case one-pixel", entries);
    EXPECT_EQ(outcome.status, 2) << entries;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_THAT(validate("--case one-pixel", "", "double").err, HasSubstr("fp64, mixed or fp32"));
  workspace.write("policy.toml", "format_version = 2");
  EXPECT_THAT(workspace.run("validate --expect policy.toml").err, HasSubstr("reads up to 1"));
}

TEST_F(Policy, IsNeverReplacedByAReport) {
  ASSERT_EQ(validate("--case one-pixel --port reference", "").status, 0);
  const std::string policy = workspace.read("policy.toml");
  EXPECT_EQ(
      workspace.run("validate --case one-pixel --expect policy.toml --json policy.toml").status, 2);
  EXPECT_EQ(workspace.read("policy.toml"), policy);
}

}  // namespace
}  // namespace braggbench::test
