// What dials.refine writes by default: a crystal that varies, and no profile.
#include <string>

#include <gmock/gmock.h>

#include "formats/text/json_node.hpp"
#include "tests/helpers/outside_data.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

// Each of the two estimates rests on some 25 spots, and is good to about a tenth.
TEST(RefinedModels, TheRockingWidthsAreNearThoseOfDials) {
  if (conformance_folder().empty() || folder_named_by("BRAGGBENCH_DATA").empty())
    GTEST_SKIP() << "set BRAGGBENCH_CONFORMANCE and BRAGGBENCH_DATA";
  const std::filesystem::path folder = conformance_folder() / "integration/dials-defaults";
  const Outcome outcome = Workspace().run("integrate --out r.tsv", {folder / "refined.expt"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const JsonNode profiles = JsonNode(read_file(folder / "masked.expt"))["profile"];
  for (std::size_t lattice = 0; lattice < profiles.size(); ++lattice) {
    const std::string start = "lattice " + std::to_string(lattice) + ": sigma_m is ";
    ASSERT_THAT(outcome.err, testing::HasSubstr(start));
    const double ours = std::stod(outcome.err.substr(outcome.err.find(start) + start.size()));
    EXPECT_NEAR(ours / profiles.item(lattice)["sigma_m"].number(), 1, 0.25);
  }
}

}  // namespace
}  // namespace braggbench::test
