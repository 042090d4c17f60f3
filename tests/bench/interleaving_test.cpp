// `bench --base`. How well it tells small changes is measured by count_alarms.py, not tested.
#include <sstream>

#include <gmock/gmock.h>

#include "reports/result_reader.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class Interleaving : public testing::Test {
 protected:
  Interleaving() {
    workspace.link("slowed.so", installation_root() / "test-ports/slowed.so");
    workspace.link("faulty.so", installation_root() / "test-ports/braggbench-port-faulty.so");
    workspace.link("openmp.so", installation_root() / "lib/braggbench/braggbench-port-openmp.so");
    workspace.write("tiny.toml",
                    "flags = '-cell 9 9 9 90 90 90 -default_F 5 -nopolar -detpixels 4'");
    slow_down("openmp.so", "0");
  }

  void slow_down(const std::string& port, const std::string& percent) {
    workspace.environment = {{"SLOWED_PORT", workspace.path(port)}, {"SLOWED_PERCENT", percent}};
  }

  [[nodiscard]] braggbench::Run result(const std::string& name) const {
    return read_result(read_file(workspace.path(name)));
  }

  Workspace workspace;
};

// The loader names each library as a process loads it.
TEST_F(Interleaving, LoadsTheBuildsInTurn) {
  std::filesystem::copy_file(workspace.path("faulty.so"), workspace.path("A.so"));
  std::filesystem::copy_file(workspace.path("faulty.so"), workspace.path("B.so"));
  workspace.environment = {{"LD_DEBUG", "files"}};
  const Outcome outcome = workspace.run(
      "bench --case tiny.toml --port ./B.so:right --base ./A.so --processes 4 --min-effect 1e6");
  ASSERT_EQ(outcome.status, 0) << outcome.out;
  std::string order;
  std::istringstream lines(outcome.err);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("calling init: " + workspace.path("").string()) != std::string::npos)
      order += line[line.size() - 4];
  }
  EXPECT_THAT(order, testing::EndsWith("ABABABAB"));
}

TEST_F(Interleaving, WritesTwoFilesThatCompareAsPairs) {
  const Outcome outcome = workspace.run(
      "bench --case one-pixel --threads 1 --port ./slowed.so:tuned --base openmp --processes 5 "
      "--min-effect 1e6 --seconds 0.01 --json new.json --base-json base.json");
  ASSERT_EQ(outcome.status, 0) << outcome;
  const braggbench::Run base = result("base.json");
  const braggbench::Run next = result("new.json");
  EXPECT_NE(base.ports.at(0).library_hash, next.ports.at(0).library_hash);
  for (const braggbench::Run* run : {&base, &next}) {
    ASSERT_EQ(run->results.size(), 1U);
    EXPECT_EQ(run->results[0].timing.sample_process.back(), 4);
  }
  const Outcome again = workspace.run("compare base.json new.json --min-effect 1e6");
  EXPECT_THAT(again.out, HasSubstr("interleaved"));
  EXPECT_THAT(outcome.out, testing::EndsWith(again.out));
}

TEST_F(Interleaving, ExitsWithOneIfTheNewBuildIsSlowerAndNotIfItIsFaster) {
  slow_down("openmp.so", "10000");
  const std::string bench = "bench --case one-pixel --threads 1 --processes 15 --seconds 0.01 ";
  const Outcome slower = workspace.run(bench + "--port ./slowed.so:tuned --base openmp");
  EXPECT_EQ(slower.status, 1) << slower;
  EXPECT_THAT(slower.out, HasSubstr("1 slower"));
  const Outcome faster = workspace.run(bench + "--port openmp:tuned --base ./slowed.so");
  EXPECT_EQ(faster.status, 0) << faster;
  EXPECT_THAT(faster.out, HasSubstr("1 faster"));
}

TEST_F(Interleaving, GivesNoTimesToBuildsThatFailWhileBeingTimed) {
  const Outcome outcome = workspace.run(
      "bench --case tiny.toml --port ./faulty.so:wrong-while-timed --base ./faulty.so --json "
      "new.json "
      "--base-json base.json");
  EXPECT_EQ(outcome.status, 1) << outcome;
  for (const char* name : {"base.json", "new.json"}) {
    EXPECT_THAT(result(name).results.at(0).verdict.reason, HasSubstr("while being timed"));
    EXPECT_THAT(workspace.read(name), HasSubstr(R"("kernel_seconds":[])"));
  }
}

TEST_F(Interleaving, RefusesWhatItCannotPair) {
  const Words before = workspace.file_names();
  for (const auto& [words, cause] :
       {std::pair{"--port openmp --port ./slowed.so", "--base"},
        {"--port openmp --base ./faulty.so", "no --port has that name"},
        {"--base ./absent.so", "no such port"},
        {"--base openmp:tuned", "choose the variant with --port"},
        {"--base openmp --base ./slowed.so", "has two"},
        {"--base-json base.json", "requires --base"},
        {"--base openmp --json a.json --base-json ./a.json", "another output"},
        {"--base ./slowed.so --base-json slowed.so", "cannot write .so files"}}) {
    const Outcome outcome = workspace.run(std::string("bench --case one-pixel ") + words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(workspace.file_names(), before);
}

}  // namespace
}  // namespace braggbench::test
