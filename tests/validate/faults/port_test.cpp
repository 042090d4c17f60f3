// The port "faults", as a user meets it.
#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "datasets/case_file.hpp"
#include "tests/helpers/problems.hpp"
#include "tests/helpers/program.hpp"
#include "tests/helpers/results.hpp"
#include "validate/cases.hpp"
#include "validate/faults/faults.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(FaultsPort, PassesTheWholeQuickSuiteWithoutAFault) {
  const Workspace workspace;
  const Outcome outcome = workspace.run("validate --suite quick --port faults:none --json r.json");
  ASSERT_EQ(outcome.status, 0) << outcome;
  Words passed;
  for (const ResultEntry& entry : entries_of(workspace.read("r.json"))) {
    if (entry.status == "pass") passed.push_back(entry.case_name);
  }
  for (const Case& source : built_in_cases()) {
    if (!source.is_in("quick")) continue;
    EXPECT_THAT(passed, testing::Contains(source.name));
  }
}

TEST(FaultsPort, RunsOnlyWhenNamed) {
  const Workspace workspace;
  const Outcome bare = workspace.run("validate --case one-pixel");
  EXPECT_EQ(bare.status, 0) << bare;
  EXPECT_THAT(bare.out, Not(HasSubstr("faults")));

  const Outcome named = workspace.run("validate --case one-pixel --port faults:half-pixel");
  EXPECT_EQ(named.status, 1) << named;
  EXPECT_THAT(named.out, HasSubstr("out of bounds"));
}

TEST(FaultsPort, SuggestsTheNearestFault) {
  const Outcome outcome = Workspace().run("validate --case one-pixel --port faults:half-pixle");
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("did you mean half-pixel"));
}

// These bugs went unseen because they show only with one feature.
TEST(FaultsPort, IsRightWhereAFaultsFeatureIsNotUsed) {
  Words ports;
  for (const char* fault :
       {"steps-in-16-bits", "polarisation-unset", "polarisation-of-last-source", "fp32-curvature",
        "table-bounds-unset", "water-twice", "fudge-ignored", "shared-tricubic-scratch",
        "attenuation-inverted", "distance-along-beam", "solid-angle-of-last-subpixel",
        "domains-redrawn", "index-overflow"}) {
    ports.insert(ports.end(), {"--port", std::string("faults:") + fault});
  }
  const Outcome outcome = Workspace().run("validate --case one-column", ports);
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("13 passed"));
}

TEST(FaultsPort, TheOverEagerCullLosesOneWeakSpot) {
  constexpr std::ptrdiff_t kRowLength = 131;
  add_built_in_port("faults", faults_port);
  const BuiltCase built = build_case(find_case("sparse-spots"));
  const auto image_by = [&](const char* port) {
    return solve(WorkingPort(port, "simulation", {}), *built.problem);
  };
  const std::vector<double> right = image_by("faults:none");
  const std::vector<double> wrong = image_by("faults:weak-spot-culled");
  const double brightest = *std::max_element(right.begin(), right.end());
  std::vector<std::ptrdiff_t> lost;
  for (std::ptrdiff_t element = 0; element < std::ssize(right); ++element) {
    if (right[element] != wrong[element]) lost.push_back(element);
  }
  ASSERT_FALSE(lost.empty());
  for (const std::ptrdiff_t element : lost) {
    EXPECT_LT(right[element], brightest / 100);
    EXPECT_LE(std::abs(element % kRowLength - lost.front() % kRowLength), 2);
    EXPECT_LE(element / kRowLength - lost.front() / kRowLength, 2);
  }
}

}  // namespace
}  // namespace braggbench::test
