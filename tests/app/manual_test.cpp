// The examples in the README and docs/ work as they are printed.
#include "tests/support/manual.hpp"

#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace braggbench::test {
namespace {

TEST(Manual, TheReadmeSimulatesAnImageThatItsCheckPasses) {
  const Workspace workspace;
  for (const char* command : {"simulate", "check"}) {
    const Outcome outcome = workspace.run(example_in("README.md", command) + " -detpixels 32");
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
  EXPECT_THAT(workspace.read("image.png"), testing::StartsWith("\x89PNG"));
}

TEST(Manual, TheExampleCaseValidatesAndSimulates) {
  const Workspace workspace;
  workspace.write("rotating.toml", listing_in("docs/cases.md", "toml"));
  for (const char* command : {"validate --case", "simulate --case"}) {
    const Outcome outcome = workspace.run(example_in("docs/cases.md", command));
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
}

TEST(Manual, TheExampleMapValidates) {
  const Workspace workspace;
  workspace.write("map.toml", listing_in("docs/reciprocal-map.md", "toml"));
  const Outcome outcome = workspace.run("validate --case map.toml --port openmp");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(Manual, TheSmallestPortCompilesInACheckoutAndIsFoundWrong) {
  Workspace workspace;
  workspace.write("mine.c", listing_in("docs/writing-a-port.md", "c"));
  workspace.program = C_COMPILER;
  const Outcome compiled = workspace.run("-shared -fPIC mine.c -o mine.so -I", {SOURCE_FOLDER});
  ASSERT_EQ(compiled.status, 0) << compiled;

  workspace.program = braggbench_path();
  const Outcome outcome =
      workspace.run(example_in("docs/writing-a-port.md", "validate --port ./mine.so"));
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.out, testing::HasSubstr("is 0, expected"));
}

}  // namespace
}  // namespace braggbench::test
