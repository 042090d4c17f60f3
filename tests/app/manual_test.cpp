// The examples in the README and docs/ work as they are printed.
#include "tests/helpers/manual.hpp"

#include <cstdlib>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/app/drawn_experiment.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

// Runs a page's commands in a shell, on small inputs of the names that the manual uses.
class PageCommands : public DrawnExperiment {
 protected:
  // An option that is given twice counts the last time, so these endings make the work small.
  static std::string made_small(const std::string& command) {
    if (command.find(" -cell ") != std::string::npos) return command + " -detpixels 32";
    if (command.find(" campaign ") != std::string::npos) return command + " --images 1";
    if (command.starts_with("braggbench validate")) return command + " --kernel noise";
    if (command.starts_with("braggbench bench"))
      return command + " --case noise-switch --seconds 0.01 --min-effect 1e6";
    return command;
  }

  // The installing scripts are left to ci/test, and several ranks to tests/campaign.
  [[nodiscard]] Outcome run_commands(const Words& commands) {
    std::string script = "mpirun() { \"${@:3}\"; }\ncc() { " C_COMPILER " \"$@\"; }\nset -ex\n";
    for (const std::string& command : commands) {
      if (!command.starts_with("ci/")) script += made_small(command) + "\n";
    }
    workspace.program = "/usr/bin/env";
    workspace.environment = {
        {"HOME", workspace.path("")},
        {"PATH", fmt::format("{}:{}:{}", braggbench_path().parent_path().string(),
                             workspace.path("bin").string(), std::getenv("PATH"))}};
    return workspace.run("bash -c", {script});
  }
};

TEST_F(PageCommands, AllOfTheReadmeWork) {
  draw_still(1);
  workspace.write("integrated.expt", list.dump());
  workspace.write(
      "1aki.pdb",
      "CRYST1   20.000   30.000   40.000  90.00  90.00  90.00 P 21 21 21\n"
      "ATOM      1  N   LYS A   1       3.365   2.342  11.980  1.00 22.28           N\n");
  const std::filesystem::path openmp =
      installation_root() / "lib/braggbench/braggbench-port-openmp.so";
  workspace.write("mine.c", fmt::format(R"(#include <dlfcn.h>
#include "model/port.h"
const bb_port* bb_get_port(void) {{
  return ((const bb_port* (*)(void))dlsym(dlopen("{}", RTLD_NOW), "bb_get_port"))();
}})",
                                        openmp.string()));
  workspace.link("model", SOURCE_FOLDER "/model");
  std::filesystem::create_directory(workspace.path("old"));
  workspace.link("old/mine.so", openmp);

  const Outcome outcome = run_commands(commands_in("README.md"));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(workspace.file_names(),
              testing::IsSupersetOf({"image.png", "F.mtz", "reflections.tsv", "map.h5",
                                     "slices.png", "stills/result.json", "junit.xml"}));
}

TEST_F(PageCommands, TheLinkNamedNanoBraggMakesAnImageThatIsRight) {
  workspace.link("build", installation_root());
  std::filesystem::create_directory(workspace.path("bin"));
  const Words commands = commands_in("docs/nanobragg.md");
  const Outcome outcome = run_commands(
      {commands.at(0), commands.at(1),
       "braggbench check floatimage.bin -- " + commands.at(1).substr(commands.at(1).find('-'))});
  EXPECT_EQ(outcome.status, 0) << outcome;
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
