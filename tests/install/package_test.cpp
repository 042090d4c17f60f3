// What an outsider does with an installation.
#include <cstdlib>

#include <gmock/gmock.h>

#include "tests/helpers/manual.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Package : public testing::Test {
 protected:
  Package() {
    const std::string tools = fs::path(CMAKE_PROGRAM).parent_path();
    workspace.program = "/usr/bin/env";
    workspace.environment = {
        {"HOME", workspace.path("")}, {"PATH", tools + ":" + std::getenv("PATH")},
        {"CC", C_COMPILER},           {"CFLAGS", C_FLAGS},
        {"CMAKE_GENERATOR", "Ninja"}, {"CMAKE_PREFIX_PATH", workspace.path("another place")}};
    workspace.link("build", installation_root());
  }

  [[nodiscard]] Outcome shell(const std::string& script) const {
    return workspace.run("bash -c", {script});
  }

  void install_and_move() const {
    const Outcome outcome = shell("cmake --install build --prefix here && mv here 'another place'");
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  // Configures and builds the workspace as a C project.
  [[nodiscard]] Outcome build_project(const std::string& commands) const {
    workspace.write("CMakeLists.txt",
                    "cmake_minimum_required(VERSION 3.22)\n"
                    "project(outside LANGUAGES C)\n" +
                        commands);
    return shell("cmake -S . -B outside && cmake --build outside");
  }

  Workspace workspace;
};

TEST_F(Package, TheGuideWorksAsPrintedAndOnlyItsWrongPortsFail) {
  workspace.environment.erase("CMAKE_PREFIX_PATH");
  const Outcome outcome = ManualPage("docs/ports.md").run_in(workspace);
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("sum-anomalous-copies +example:serial +pass"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("100% tests passed(, 0 tests failed)? out of 1"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("sum-anomalous-copies +example:serial +fail"));
  EXPECT_THAT(outcome.out, HasSubstr("is 0, expected"));
  EXPECT_THAT(outcome.out, HasSubstr("F = 4.243 + 4.243 i\n"));  // 6 exp(2 pi i / 8)
}

TEST_F(Package, OffersHeadersInCAndOneSymbolForThemAndDoesNotListTheExample) {
  install_and_move();
  const Outcome headers = shell(R"(cd 'another place/include/braggbench' &&
      find . -name '*.h' -exec "$CC" -x c -std=c99 -pedantic-errors -fsyntax-only -I . {} +)");
  EXPECT_EQ(headers.status, 0) << headers;
  EXPECT_EQ(shell("nm -D --defined-only another*/lib/braggbench/libbraggbench-reference.so | cut "
                  "-d ' ' -f 3")
                .out,
            "bb_reference_port\n");
  const Outcome ports = shell("another*/bin/braggbench list ports");
  EXPECT_THAT(ports.out, HasSubstr("openmp"));
  EXPECT_THAT(ports.out, Not(HasSubstr("example")));
}

TEST_F(Package, AValidationTakesAFileAndFailsIfItCheckedNothing) {
  install_and_move();
  const Outcome built = build_project(R"(
      find_package(braggbench 0.1 REQUIRED)
      enable_testing()
      set(port "../another place/lib/braggbench/braggbench-port-openmp.so")
      braggbench_add_validation(NAME some PORT ${port} OPTIONS --case noise-one-pixel)
      braggbench_add_validation(NAME none PORT ${port} OPTIONS --case square --kernel noise)
      braggbench_add_validation(NAME plain PORT ${port}))");
  ASSERT_EQ(built.status, 0) << built;
  EXPECT_EQ(shell("ctest --test-dir outside --no-tests=error -R some").status, 0);
  const Outcome none = shell("ctest --test-dir outside --output-on-failure -R none");
  EXPECT_NE(none.status, 0);
  EXPECT_THAT(none.out, HasSubstr("nothing was checked"));
  EXPECT_THAT(shell("ctest --test-dir outside -N -V -R plain").out,
              HasSubstr(R"("--suite" "quick")"));
}

TEST_F(Package, AValidationRefusesOptionsThatItWouldLose) {
  install_and_move();
  const Outcome outcome = build_project(R"(
      find_package(braggbench REQUIRED)
      braggbench_add_validation(NAME full PORT mine.so --full))");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("braggbench_add_validation takes"));
}

}  // namespace
}  // namespace braggbench::test
