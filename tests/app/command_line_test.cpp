// Bad input, the nanoBragg link and the small commands.
#include <sstream>

#include <gmock/gmock.h>

#include "datasets/case_file.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

const std::string kCrystal = " -cell 20 20 20 90 90 90 -default_F 10 -N 3 -detpixels 8 ";

class BadInput : public testing::Test {
 protected:
  void expect_refusal(const std::string& line, const std::string& cause) const {
    SCOPED_TRACE(line);
    const Words files_before = workspace.file_names();
    const Outcome outcome = workspace.run(line);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(workspace.file_names(), files_before);
  }

  // After a good case, which must not be run first.
  void expect_case_refused(const std::string& toml, const std::string& cause) const {
    workspace.write("bad.toml", toml);
    expect_refusal("run --case one-pixel --case bad.toml --port reference", cause);
  }

  Workspace workspace;
};

TEST_F(BadInput, InFlags) {
  const std::string simulate = "simulate" + kCrystal;
  expect_refusal(simulate + "-hkl absent.hkl", "absent.hkl");
  expect_refusal(simulate + "-cell 20 20 20 10 10 170", "-cell");
  expect_refusal(simulate + "-detpixels 0", "-detpixels");
  expect_refusal(simulate + "-lambda nan", "-lambda");
  expect_refusal("check floatimage.bin" + kCrystal, "-cell: nanoBragg's flags go last, after --");
  expect_refusal(simulate + "-distance", "-distance");
  expect_refusal(simulate + "-lamda 1", "did you mean -lambda?");
  expect_refusal(simulate + "-floatfile absent/image.bin", "absent/image.bin");
  expect_refusal("simulate", "flags");
}

TEST_F(BadInput, InAFileNamesItsLine) {
  workspace.write("bad.hkl", "0 0 1 10\n0 1 0 nan\n");
  expect_refusal("simulate" + kCrystal + "-hkl bad.hkl", "bad.hkl, line 2");
}

TEST_F(BadInput, InACase) {
  const std::string flags = "flags = '" + kCrystal;
  expect_case_refused(flags + "'\nmodle = 'cctbx'",
                      "line 2: modle is not a known key; did you mean model?");
  expect_case_refused(flags + "'\nspot_scale = nan", "line 2: spot_scale");
  expect_case_refused(flags + "'\nkernel = 'simulaton'", "did you mean simulation?");
  expect_case_refused(flags + "'\nformat_version = 99", "format_version");
  expect_case_refused(flags + "'\nname = 'one-pixel'", "both named one-pixel");
  expect_case_refused(flags + "-hkl absent.hkl'", "absent.hkl");
  expect_case_refused(flags + "-cell 20 20 20 10 10 170'", "bad.toml");
  expect_case_refused(flags + "-detpixels 0'", "-detpixels");
  expect_case_refused(flags, "bad.toml, line 1");
}

TEST_F(BadInput, InOptions) {
  expect_refusal("valdate", "did you mean validate?");
  expect_refusal("run --suit quick", "did you mean --suite?");
  expect_refusal("run --suite quik", "did you mean quick?");
  expect_refusal("run --case sqare", "did you mean square?");
  expect_refusal("run --case absent.toml", "absent.toml");
  expect_refusal("run --kernel nois", "did you mean noise?");
  expect_refusal("run --port opnmp", "did you mean openmp?");
  expect_refusal("run --port openmp:tunde", "did you mean tuned?");
  expect_refusal("run --port ./absent.so", "absent.so");
  expect_refusal("run --threads 0", "--threads");
  expect_refusal("run --timeout nan", "--timeout");
  expect_refusal("bench --peer nanobragg=absent", "absent");
  expect_refusal("bench --peer simtbx", "NAME=PATH");
  expect_refusal("simulate --model fisical" + kCrystal, "fisical");
  expect_refusal("simulate --prot openmp" + kCrystal, "did you mean --port?");
  expect_refusal("check absent.bin --" + kCrystal, "absent.bin");
  expect_refusal("check image.bin", "--case");
  expect_refusal("check image.bin --precision half --" + kCrystal, "--precision");
  expect_refusal("list kernels", "kernels");
}

TEST_F(BadInput, InOutputPathsIsFoundBeforeAnyWork) {
  workspace.write("file", "");
  expect_refusal("run --case one-pixel --out file", "not a folder");
  expect_refusal("run --case one-pixel --out file/folder", "file/folder");
  expect_refusal("validate --case one-pixel --json absent/result.json", "absent/result.json");
  expect_refusal("validate --case one-pixel --json same --junit ./same", "another output");
}

TEST_F(BadInput, InAnOutputPathThatWouldReplaceTheCase) {
  const std::string toml = "flags = '" + kCrystal + "'";
  workspace.write("mine.toml", toml);
  expect_refusal("validate --case mine.toml --json ./mine.toml", "mine.toml");
  EXPECT_EQ(workspace.read("mine.toml"), toml);
}

TEST(NanoBraggLink, ActsAsSimulate) {
  const std::string flags = kCrystal + "-seed 7";
  const Workspace direct;
  ASSERT_EQ(direct.run("simulate" + flags).status, 0);

  const Workspace elsewhere;
  elsewhere.link("nanoBragg", braggbench_path());
  Workspace linked;
  linked.program = elsewhere.path("nanoBragg");
  const Outcome outcome = linked.run(flags);
  ASSERT_EQ(outcome.status, 0) << outcome;
  ASSERT_THAT(linked.file_names(), testing::ElementsAre("floatimage.bin", "image.pgm",
                                                        "intimage.img", "noiseimage.img"));
  for (const std::string& name : linked.file_names()) {
    EXPECT_EQ(linked.read(name), direct.read(name)) << name;
  }
}

TEST(List, ShowsEveryBuiltInCase) {
  const Outcome outcome = Workspace().run("list cases");
  EXPECT_EQ(outcome.status, 0);
  for (const Case& source : built_in_cases()) {
    EXPECT_THAT(outcome.out, HasSubstr("\n" + source.name + " "));
  }
}

TEST(List, ShowsPortsWithTheirVariantsAndGoesOnPastABrokenOne) {
  Workspace workspace;
  workspace.write("braggbench-port-broken.so", "");
  workspace.environment = {{"BRAGGBENCH_PORT_PATH", workspace.path("")}};
  const Outcome outcome = workspace.run("list ports");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("broken +unusable"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("openmp +available"));
  EXPECT_THAT(outcome.out, HasSubstr("baseline (fp64), tuned (fp64), mixed (mixed)"));
}

TEST(Help, OfEachCommandHasAnExample) {
  const std::string help = Workspace().run("--help").out;
  std::istringstream lines(help.substr(help.find("\n  run ")));
  Words commands;
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of(' ') == 2) commands.push_back(split_on_blanks(line).front());
  }
  EXPECT_THAT(commands, testing::IsSupersetOf({"run", "simulate", "campaign"}));
  for (const std::string& command : commands) {
    const Outcome outcome = Workspace().run(command + " --help");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("Example:\n  braggbench " + command));
  }
}

}  // namespace
}  // namespace braggbench::test
