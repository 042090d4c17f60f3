// The examples in the README and docs/ work as they are printed.
#include <sstream>

#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace braggbench::test {
namespace {

std::string page(const std::string& name) { return read_file(SOURCE_FOLDER "/" + name).content; }

std::string listing_in(const std::string& name, const std::string& language) {
  const std::string text = page(name);
  const std::size_t start = text.find('\n', text.find("```" + language + "\n"));
  return text.substr(start, text.find("```", start) - start);
}

// The arguments of the page's first command that starts so.
std::string example_in(const std::string& name, const std::string& start) {
  std::istringstream lines(page(name));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("    braggbench " + start)) return line.substr(line.find(start));
  }
  throw std::runtime_error(name + " has no example of " + start);
}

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

TEST(Manual, TheExamplePortCompilesLoadsAndIsFoundWrong) {
  Workspace workspace;
  workspace.write("mine.c", listing_in("docs/ports.md", "c"));
  workspace.program = C_COMPILER;
  const Outcome compiled = workspace.run("-shared -fPIC mine.c -o mine.so -I", {SOURCE_FOLDER});
  ASSERT_EQ(compiled.status, 0) << compiled;

  workspace.program = braggbench_path();
  const Outcome outcome = workspace.run(example_in("docs/ports.md", "validate --port ./mine.so"));
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.out, testing::HasSubstr("is 0, expected"));
}

}  // namespace
}  // namespace braggbench::test
