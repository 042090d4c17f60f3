// The nightly Slurm job, run as the shell script that it is.
#include <cstdlib>
#include <iterator>

#include <gmock/gmock.h>

#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class Nightly : public testing::Test {
 protected:
  Nightly() {
    workspace.program = SOURCE_FOLDER "/ci/templates/nightly.sbatch";
    workspace.environment = {
        {"PATH", braggbench_path().parent_path().string() + ":" + std::getenv("PATH")},
        {"BRAGGBENCH_PORT_PATH", installation_root() / "test-ports"}};
    workspace.write("small.toml",
                    "suites = ['quick']\n"
                    "flags = '-cell 9 9 9 90 90 90 -default_F 5 -nopolar -oversample 1 "
                    "-detpixels 4'");
  }

  [[nodiscard]] Outcome night(const std::string& port) const {
    return workspace.run("",
                         {"our runs", "--case", "small.toml", "--seconds", "0.01", "--port", port});
  }

  [[nodiscard]] auto runs_in_history() const {
    return std::distance(std::filesystem::directory_iterator(workspace.path("our runs/history")),
                         {});
  }

  Workspace workspace;
};

TEST_F(Nightly, AddsEachRunAndRebuildsThePageAlsoWhenAPortFails) {
  const Outcome right = night("faulty:right");
  ASSERT_EQ(right.status, 0) << right;
  EXPECT_EQ(runs_in_history(), 1);
  EXPECT_THAT(workspace.read("our runs/page.html"), testing::Not(HasSubstr("fell off the bus")));

  const Outcome wrong = night("faulty:error");
  EXPECT_EQ(wrong.status, 1) << wrong;
  EXPECT_EQ(runs_in_history(), 2);
  EXPECT_THAT(workspace.read("our runs/page.html"), HasSubstr("fell off the bus"));
}

TEST_F(Nightly, EndsWithTheStatusOfTheFirstStepThatFailed) {
  EXPECT_EQ(workspace.run("runs --case small.toml --require absent").status, 3);
  std::filesystem::create_directories(workspace.path("our runs/page.html"));
  const Outcome outcome = night("faulty:right");
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("exit status 2: braggbench report"));
}

TEST_F(Nightly, NeedsAFolder) {
  const Outcome outcome = workspace.run("--case small.toml");
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("usage"));
  EXPECT_EQ(workspace.file_names(), Words{"small.toml"});
}

}  // namespace
}  // namespace braggbench::test
