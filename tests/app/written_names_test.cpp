// The ending of an output's name chooses its format, and no file is written under another's.
#include <gmock/gmock.h>

#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

using OutputNames = DrawnExperiment;

TEST_F(OutputNames, AnEndingOfAnotherFormatIsRefusedBeforeAnyWork) {
  draw_sweep();
  workspace.write("a.expt", list.dump());
  workspace.write(
      "a.pdb",
      "CRYST1   10.000   10.000   10.000  90.00  90.00  90.00 P 1\n"
      "ATOM      1  CA  GLY A   1       1.000   2.000   3.000  1.00 10.00           C\n");
  const Words before = workspace.file_names();
  const std::string simulate = "simulate -cell 9 9 9 90 90 90 -default_F 1 -detpixels 4 ";
  const std::map<std::string, std::string> endings_offered{
      {"integrate a.expt --out r.tsv --out r.hkl", ".tsv, .txt, .refl, .expt, .mtz, .png"},
      {"integrate a.expt --out r.CSV", ".tsv"},
      {"integrate a.expt --out r.tsv.gz", ".tsv"},
      {"integrate a.expt --out r.h5", ".tsv"},
      {"integrate a.expt --out r.tsv --spots s.refl", ".tsv, .txt"},
      {"map a.expt --out m.mrc", ".h5, .hdf5, .png"},
      {"map a.expt --out m.ccp4", ".h5"},
      {"map a.expt --out m.txt", ".h5"},
      {"sfcalc a.pdb --dmin 3 --out F.cif", ".tsv, .txt, .mtz, .hkl, .h5"},
      {"export --case background-negative --out p.json", ".h5"},
      {"validate --case background-negative --json r.csv", ".json"},
      {"validate --case background-negative --junit r.html", ".xml"},
      {"bench --case background-negative --json r.xml", ".json"},
      {"selftest --json r.md", ".json"},
      {simulate + "--png i.jpg", ".png"},
      {simulate + "--nexus i.cbf", ".nxs"},
      {simulate + "--nexus-noise i.tiff", ".nxs"}};
  for (const auto& [command, offered] : endings_offered) {
    const Outcome outcome = workspace.run(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, testing::HasSubstr("files, only " + offered)) << command;
    EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("using"))) << command;
    EXPECT_EQ(workspace.file_names(), before) << command;
  }
}

TEST_F(OutputNames, ANameThatPromisesNoFormatGetsTheFirst) {
  draw_still(1);
  const Words names{"plain", "r.TSV", "r.txt",  "r.dat",
                    "r.out", "run.1", "r_1.5A", "tmp.Xa3kLm9QpZ"};
  std::string options = "--out /dev/stdout";
  for (const std::string& name : names) options += " --out " + name;
  const Outcome outcome = run(options);
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, workspace.read("r.tsv"));
  for (const std::string& name : names) EXPECT_EQ(workspace.read(name), outcome.out) << name;
}

}  // namespace
}  // namespace braggbench::test
