// Every element of a large output is covered, and the reference alone decides.
#include "validate/witness.hpp"

#include <algorithm>
#include <cstring>

#include <gmock/gmock.h>

#include "support/seeded.hpp"
#include "tests/helpers/problems.hpp"
#include "tests/helpers/program.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// Just too large to go before the reference whole.
class LargeOutput : public testing::TestWithParam<std::string> {
 protected:
  LargeOutput() {
    workspace.write("case.toml", GetParam());
    built = build_case(read_case(workspace.path("case.toml")));
    right = solve(WorkingPort("openmp:tuned", built.problem->kernel(), {}), *built.problem);
  }

  Workspace workspace;
  BuiltCase built;
  std::vector<double> right;
};

TEST_P(LargeOutput, FailsWithOneElementSlightlyOffWhereverItIs) {
  Judge judge(*built.problem, {});
  for (const auto& [precision, variant, error] : {std::tuple{Precision::fp64, "openmp:tuned", 1e-7},
                                                  {Precision::mixed, "openmp:mixed", 0.1}}) {
    std::vector<double> found =
        solve(WorkingPort(variant, built.problem->kernel(), {}), *built.problem);
    const Candidate candidate = witnessed_by(right, as_candidate(found, precision));
    const Verdict intact = judge(candidate);
    ASSERT_EQ(intact.status, Status::pass) << intact.reason;
    EXPECT_LT(intact.checked, intact.elements / 2);
    EXPECT_EQ(intact.checked + intact.agreement.elements, intact.elements);
    for (std::uint64_t trial = 0; trial < 3; ++trial) {
      const auto element = static_cast<std::size_t>(seeded_uniform(1, trial, 0) * found.size());
      const double saved = std::exchange(found[element], found[element] * (1 + error));
      const Verdict verdict = judge(candidate);
      EXPECT_EQ(verdict.wrong, 1U) << variant << " at " << element;
      EXPECT_THAT(verdict.reason, HasSubstr(judge.oracle(0).describe(element)));
      found[element] = saved;
    }
  }
  // A wrong witness only sends more elements to the reference.
  std::vector<double> wrong = right;
  for (std::size_t element = 0; element < wrong.size(); element += 100) wrong[element] += 1e9;
  const Verdict verdict = judge(witnessed_by(wrong, as_candidate(right)));
  EXPECT_EQ(verdict.status, Status::pass) << verdict.reason;
  EXPECT_EQ(verdict.checked + verdict.agreement.elements, verdict.elements);
}

INSTANTIATE_TEST_SUITE_P(
    , LargeOutput,
    testing::Values(
        "flags = '-cell 79 79 38 90 90 90 -default_F 100 -N 9 -misset 10 20 30 "
        "-detpixels 300 -pixel 0.3 -oversample 15'",
        "kernel = 'direct_sum'\natoms = {cell = [40, 50, 60, 90, 95, 90], count = 500}\n"
        "random_indices = {count = 41000, fractional = true}"),
    [](const auto& test) { return test.index == 0 ? "simulation" : "direct_sum"; });

TEST(Witnesses, ThatAllFailLeaveEveryElementToTheReference) {
  const BuiltCase built = build_case(find_case("past-65536-pixels"));
  Judge original(*built.problem, {});
  Judge judge(*built.problem, original, 1, Scrutiny::every_element);
  const std::vector<double> image = solve(WorkingPort("openmp", "simulation", {}), *built.problem);
  Candidate candidate = as_candidate(image);
  ASSERT_LT(judge(witnessed_by(image, candidate)).checked, image.size());
  candidate.witnesses = [](double) {
    return std::vector<Witness>{{"broken", [](const Problem&, const GuardedOutputs&) {
                                   throw PortError(Status::crash, "no answer");
                                 }}};
  };
  const Verdict verdict = judge(candidate);
  EXPECT_EQ(verdict.status, Status::pass);
  EXPECT_EQ(verdict.checked, image.size());
}

Words witness_names(const OutputSource& source, double terms) {
  Words names;
  for (const Witness& witness : witnesses_for(source)(terms)) names.push_back(witness.name);
  return names;
}

TEST(Witnesses, AreNeverTheVariantUnderTestAndForOursTheStraightCode) {
  for (const char* variant : {"baseline", "tuned"}) {
    for (const double terms : {1e6, 1e12}) {
      EXPECT_THAT(
          witness_names({"openmp", variant}, terms),
          testing::AllOf(Not(testing::IsEmpty()), Not(Contains(std::string("openmp:") + variant))));
    }
  }
  EXPECT_EQ(witness_names({"openmp", "mixed"}, 1e6).at(0), "openmp:baseline");
  EXPECT_EQ(witness_names({"mine", "fast"}, 1e6).at(0), "openmp:tuned");
  EXPECT_THAT(witness_names({"mine", "fast"}, 1e12), Not(Contains("cuda:tuned")));
}

TEST(Witnesses, AreNamedInTheTableAndTheResult) {
  const Workspace workspace;
  const Outcome outcome =
      workspace.run("validate --case exafel-cpu --port openmp:baseline --json r.json");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("by the reference; [0-9]+ agree with openmp:tuned"));
  EXPECT_THAT(workspace.read("r.json"),
              HasSubstr(R"("witness":{"target":"openmp:tuned","agreed":)"));
}

}  // namespace
}  // namespace braggbench::test
