// `sfcalc`, and simulations that start from a model, as a user runs them.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "experiment/structure/hkl.hpp"
#include "experiment/structure/mtz.hpp"
#include "tests/helpers/factor_tables.hpp"
#include "tests/helpers/outside_data.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

std::string cryst1(const std::array<double, 6>& cell, std::string_view group) {
  return fmt::format("CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} {:<11}\n", cell[0], cell[1],
                     cell[2], cell[3], cell[4], cell[5], group);
}

std::string atom(std::string_view element, double x, double occupancy = 1) {
  return fmt::format(
      "HETATM    1 {0:>2}   LIG A   1    {1:8.3f}{2:8.3f}{3:8.3f}{4:6.2f} 12.00          {0:>2}  "
      "\n",
      element, x, 7 - 2 * x, x * x, occupancy);
}

// One carbon atom, with the given text for its occupancy and B factor.
std::string mmcif(std::string_view occupancy_and_b) {
  std::string text = "data_test\n_space_group.name_H-M_alt 'P 1 21 1'\n";
  for (const char* item : {"length_a 20", "length_b 30", "length_c 40", "angle_alpha 90",
                           "angle_beta 90", "angle_gamma 90"})
    text += fmt::format("_cell.{}\n", item);
  text += "loop_\n";
  for (const char* column :
       {"id", "type_symbol", "label_atom_id", "label_alt_id", "label_comp_id", "label_asym_id",
        "auth_seq_id", "Cartn_x", "Cartn_y", "Cartn_z", "occupancy", "B_iso_or_equiv"})
    text += fmt::format("_atom_site.{}\n", column);
  return text + fmt::format("1 C C . LIG A 1 1.0 5.0 1.0 {}\n", occupancy_and_b);
}

class Sfcalc : public testing::Test {
 protected:
  Sfcalc() {
    workspace.write("model.pdb", cryst1({21, 21, 30, 90, 90, 90}, "P 43") + kAtoms);
    workspace.write("indices.txt", "h k l\n0 0 0\n1 2 3\n");
  }

  Outcome run_on(const std::string& model, const std::string& options = "") const {
    workspace.write("other.pdb", model);
    std::filesystem::remove(workspace.path("F.tsv"));  // or a failed run would pass on an older one
    return workspace.run("sfcalc other.pdb --indices indices.txt --out F.tsv " + options);
  }

  void expect_no_warning(const std::string& model, const std::string& options = "") const {
    const Outcome outcome = run_on(model, options);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("warning")));
  }

  [[nodiscard]] std::vector<FactorRow> factors() const {
    return read_factor_table(workspace.path("F.tsv"));
  }

  [[nodiscard]] std::vector<float> image_of(const std::string& command) const {
    const Outcome outcome = workspace.run(command);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return read_array<float>(workspace.path("floatimage.bin"));
  }

  const std::string kAtoms = atom("C", 1.5) + atom("O", 2.75) + atom("SE", -4.125);
  Workspace workspace;
};

TEST_F(Sfcalc, RefusesWhatWouldGiveAWrongAnswerAndWritesNothing) {
  const std::string cell = cryst1({20, 30, 40, 90, 90, 90}, "P 21 21 21");
  for (const auto& [model, cause] : std::vector<std::pair<std::string, std::string>>{
           {cell + atom("QQ", 1), "unknown element"},
           {cell, "no atoms"},
           {"", "no atoms"},
           {"data_empty\n_cell.length_a 10\n", "no models"},
           {cell + atom("C", 1, 0), "occupancy"},
           {cell + atom("C", 1).replace(30, 8, "********"), "overflowed"},
           {cell + atom("C", 1).replace(30, 8, "-1000.125"), "overflowed"},
           {cell + atom("C", 1).replace(60, 6, "******"), "overflowed"},
           {cell + atom("C", 1).substr(0, 50), "cut short"},
           {mmcif("full 12"), "not a number"},
           {"data_bare\n_atom_site.id 1\n_atom_site.Cartn_x 1\n", "atom 1 has no position"},
           {cryst1({20, 30, 40, 90, 90, 90}, "P n n n") + kAtoms, "'P n n n:1' or 'P n n n:2'"},
           {cell + atom("C", 1, 11), "occupancy 11"},
           {cell + atom("C", 1).substr(0, 63), "cut short"},
           {"HEADER\n" + cell + kAtoms, "cut short"},
           {cell + kAtoms + "END\n" + atom("N", 3), "after END"},
           {kAtoms, "no unit cell"},
           {cryst1({20, 30, 40, 90, 90, 90}, "") + kAtoms, "no space group"},
           {cryst1({20, 30, 40, 90, 90, 90}, "P 7") + kAtoms, "'P 7' is unknown"},
           {cryst1({20, 30, 40, 90, 90, 90}, "P 4") + kAtoms, "contradicts the space group"},
           {cryst1({20, 30, 40, 90, 90, 104}, "P 21") + kAtoms, "contradicts the space group"},
           {cryst1({20, 30, 40, 10, 10, 100}, "P 1") + kAtoms, "impossible"},
           {"\x1f\x8b\x08 cut short", "cannot be uncompressed"}}) {
    const Outcome outcome = run_on(model);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("other.pdb"), HasSubstr(cause)));
    EXPECT_FALSE(std::filesystem::exists(workspace.path("F.tsv"))) << cause;
  }
}

TEST_F(Sfcalc, WarnsOfWhatIsDoubtful) {
  const std::string cell = cryst1({20, 30, 40, 90, 90, 90}, "P 1");
  const std::string tensor =
      "ANISOU    1  C   LIG A   1      100    100    100    900      0      0       C  \n";
  for (const auto& [model, cause] : std::vector<std::pair<std::string, std::string>>{
           {cryst1({1, 1, 1, 90, 90, 90}, "P 1") + kAtoms, "placeholder"},
           {cell + atom("C", 1, 1.5), "occupancy"},
           {cell + atom("C", 1).substr(0, 66) + "\n", "no element"},
           {cell + kAtoms + "END\n" + kAtoms, "has 2 models"},
           {cell + atom("C", 1) + tensor, "not positive definite"}}) {
    const Outcome outcome = run_on(model);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("warning"), HasSubstr(cause)));
  }
  expect_no_warning(cell + kAtoms);
}

TEST_F(Sfcalc, PrintsTheDispersionThatItUsesAndRefusesToGuess) {
  const std::string cell = cryst1({20, 30, 40, 90, 90, 90}, "P 1");
  EXPECT_THAT(
      run_on(cell + atom("GD", 1) + atom("C", 2), "--energy 16753 --anomalous C:0.5:0.25").err,
      testing::ContainsRegex("at 16753 eV: C 0.500 0.250, Gd -0.[0-9]+ 4.1"));
  EXPECT_NEAR(factors().front().factor.imag(), 4.13 + 0.25, 0.02);
  EXPECT_THAT(run_on(cell + atom("PU", 1), "--energy 12000").err, HasSubstr("give them for Pu"));
  expect_no_warning(cell + atom("PU", 1), "--energy 12000 --anomalous Pu:-6:7");
  EXPECT_THAT(run_on(cell + kAtoms, "--energy 12.4").err, HasSubstr("not for 12.4 eV"));
}

TEST_F(Sfcalc, RefusesAnglesPastTheFormFactorsAndACrystalWithoutACell) {
  workspace.write("indices.txt", "81 0 0\n");
  EXPECT_THAT(run_on(cryst1({20, 30, 40, 90, 90, 90}, "P 1") + kAtoms).err,
              HasSubstr("fitted only up to 2"));
  EXPECT_FALSE(std::filesystem::exists(workspace.path("F.tsv")));
  workspace.write("indices.txt", "0.1 0 0\n");
  EXPECT_EQ(run_on(cryst1({1, 1, 1, 90, 90, 90}, "P 1") + kAtoms, "--block 2,2,2").status, 2);
  EXPECT_THAT(workspace.run("simulate --structure other.pdb -detpixels 4").err,
              HasSubstr("it is no crystal"));
}

TEST_F(Sfcalc, ReadsACountWithLeadingZerosAsDecimal) {
  const std::string model = cryst1({20, 30, 40, 90, 90, 90}, "P 1") + kAtoms;
  ASSERT_EQ(run_on(model, "--block 10,8,1").status, 0);
  const std::string expected = workspace.read("F.tsv");
  ASSERT_EQ(run_on(model, "--block 010,08,001").status, 0);
  EXPECT_EQ(workspace.read("F.tsv"), expected);
  EXPECT_THAT(run_on(model, "--block 1.5,1,1").err, HasSubstr("needs a whole number from 1"));
}

// Selenium's edge lies between the two energies.
TEST_F(Sfcalc, ASimulationHasTheDispersionOfEachOfItsWavelengths) {
  const std::string flags =
      " -N 4 -misset 5 9 20 -detpixels 24 -pixel 2 -oversample 1 -nointerpolate";
  std::vector<double> mean(24 * 24);
  std::string sources;
  for (const double energy_eV : {12600, 12700}) {
    ASSERT_EQ(
        workspace.run(fmt::format("sfcalc model.pdb --dmin 2 --energy {} --out F.hkl", energy_eV))
            .status,
        0);
    const std::vector<float> one =
        image_of(fmt::format("simulate -hkl F.hkl -cell 21 21 30 -energy {}", energy_eV) + flags);
    for (std::size_t n = 0; n < mean.size(); ++n) mean[n] += one.at(n) / 2;
    sources += fmt::format("-10 0 0 1 {}\n", 12398.42e-10 / energy_eV);
  }
  workspace.write("sources.txt", sources);
  const std::vector<float> both =
      image_of("simulate --structure model.pdb -sourcefile sources.txt" + flags);
  int compared = 0;
  for (std::size_t n = 0; n < mean.size(); ++n) {
    if (mean[n] == 0) continue;  // the hkl file has no F(000)
    EXPECT_NEAR(both.at(n), mean[n], 1e-5 * mean[n]) << n;
    ++compared;
  }
  EXPECT_GT(compared, 500);
}

TEST_F(Sfcalc, RowNumbersAreNotTakenForAnIndex) {
  const std::string model = cryst1({20, 30, 40, 90, 90, 90}, "P 1") + kAtoms;
  workspace.write("indices.txt", "0,1,2,3\n1,4,5,6\n2,0,0,2\n");
  EXPECT_THAT(run_on(model).err, HasSubstr("its first column counts the rows"));
  workspace.write("indices.txt", "0 1 2 30.5\n1 1 2 7\n2 1 2 9\n");
  expect_no_warning(model);
}

TEST_F(Sfcalc, FillsGapsAlikeInBothFormats) {
  expect_no_warning(mmcif("1 0"));
  const std::string expected = read_file(workspace.path("F.tsv")).content;
  const std::string cell = cryst1({20, 30, 40, 90, 90, 90}, "P 21");
  for (const std::string& model : {mmcif("? ?"), cell + atom("C", 1).replace(54, 12, 12, ' '),
                                   cell + atom("C", 1).substr(0, 54) + "\r\n"}) {
    EXPECT_THAT(run_on(model).err,
                testing::AllOf(HasSubstr("no occupancy"), HasSubstr("no B factor")));
    EXPECT_EQ(read_file(workspace.path("F.tsv")).content, expected);
  }
}

TEST_F(Sfcalc, DisplacedCellsGiveEveryIndexWithinTheResolution) {
  workspace.write("cells.txt", "0 0 0\n1.1 0.2 0.05\n");
  ASSERT_EQ(workspace.run("sfcalc model.pdb --cells cells.txt --dmin 6 --out F.hkl").status, 0);
  workspace.write("indices.txt", "1 2 3\n-2 1 3\n-1 -2 -3\n2 -1 -3\n1 -2 -3\n");
  ASSERT_EQ(
      workspace.run("sfcalc model.pdb --cells cells.txt --indices indices.txt --out F.tsv").status,
      0);
  const StructureFactors hkl = tabulate(read_hkl(read_file(workspace.path("F.hkl"))), 0, "");
  for (const FactorRow& row : factors()) {
    const Miller index{static_cast<int>(row.index[0]), static_cast<int>(row.index[1]),
                       static_cast<int>(row.index[2])};
    EXPECT_NEAR(hkl.amplitudes.at(hkl.position(index)), std::abs(row.factor), 1e-7);
  }
}

TEST_F(Sfcalc, ReadsSymbolsInTheSettingOfTheirCell) {
  const auto operators = [&](const std::array<double, 6>& cell, std::string_view group) {
    EXPECT_EQ(run_on(cryst1(cell, group) + atom("C", 1)).status, 0) << group;
    return std::lround(factors().front().factor.real() / 6);
  };
  EXPECT_EQ(operators({30, 30, 50, 90, 90, 120}, "R 3"), 9);
  EXPECT_EQ(operators({30, 30, 50, 90, 90, 120}, "H 3"), 9);
  EXPECT_EQ(operators({30, 30, 30, 70, 70, 70}, "R 3"), 3);
  EXPECT_EQ(operators({30, 40, 50, 90, 105, 90}, "C 2"), 4);
}

TEST_F(Sfcalc, ReadsAnOriginChoiceThatRunsPastItsColumns) {
  const auto model = [&](std::string_view group) {
    return cryst1({30, 30, 50, 90, 90, 90}, group) + kAtoms;
  };
  for (const auto& [written, meant] :
       std::vector<std::pair<std::string, std::string>>{{"P 42/n b c :1", "P42/nbc:1"},
                                                        {"P 42/n b c:2  16", "P42/nbc:2"},
                                                        {"P 4/n b m :1", "P4/nbm:1"}}) {
    ASSERT_EQ(run_on(model("P 1"), "--space-group " + meant).status, 0);
    const std::string expected = workspace.read("F.tsv");
    expect_no_warning(model(written));
    EXPECT_EQ(workspace.read("F.tsv"), expected) << written;
  }
}

TEST_F(Sfcalc, RefusesOutputsThatDoNotFitTheIndices) {
  workspace.write("half.txt", "0.5 0 0\n");
  for (const char* options :
       {"--indices half.txt --out F.mtz", "--dmin 3 --out F.png", "--out F.tsv",
        "--dmin 3 --indices half.txt --out F.tsv", "--dmin 3 --out model.pdb",
        "--dmin 1e-4 --out F.tsv", "--out F.png -- -detpixels 8 -mosaic 1"}) {
    EXPECT_EQ(workspace.run(std::string("sfcalc model.pdb ") + options).status, 2) << options;
  }
  EXPECT_THAT(workspace.file_names(), testing::ElementsAre("half.txt", "indices.txt", "model.pdb"));
}

TEST_F(Sfcalc, HklAndMtzFilesHoldTheAmplitudeOfEveryMate) {
  for (const std::string options : {"", " --energy 12700"}) {
    ASSERT_EQ(
        workspace.run("sfcalc model.pdb --dmin 4 --out F.hkl --out F.mtz --out F.h5" + options)
            .status,
        0);
    ASSERT_EQ(workspace.run("sfcalc model.pdb --indices F.hkl --out F.tsv" + options).status, 0);
    InputContext context;
    const StructureFactors hkl = tabulate(read_hkl(read_file(workspace.path("F.hkl"))), 0, "");
    const StructureFactors mtz =
        tabulate(read_mtz(read_file(workspace.path("F.mtz")), {}, context).reflections, 0, "");
    double friedel_difference = 0;
    ASSERT_GT(factors().size(), 800U);
    for (const FactorRow& row : factors()) {
      const Miller index{static_cast<int>(row.index[0]), static_cast<int>(row.index[1]),
                         static_cast<int>(row.index[2])};
      const double amplitude = std::abs(row.factor);
      ASSERT_NEAR(hkl.amplitudes[hkl.position(index)], amplitude, 1e-7);
      ASSERT_NEAR(mtz.amplitudes[mtz.position(index)], amplitude, 1e-4);
      friedel_difference +=
          std::abs(hkl.amplitudes[hkl.position({-index[0], -index[1], -index[2]})] - amplitude);
    }
    EXPECT_EQ(friedel_difference > 1, !options.empty());
  }
}

// With a* along the beam, b* along y and c* along z, (-1, 0, 7) of these cells lies on the Ewald
// sphere if 1/21^2 + (7/30)^2 = 2 / (21 lambda). The detector's middle pixel is put on that ray.
TEST_F(Sfcalc, AgreesWithTheSimulationAtABraggPeak) {
  const double wavelength_A = 2 / (21 * (1.0 / 441 + 49.0 / 900));
  workspace.write("model.pdb", cryst1({21, 25, 30, 90, 90, 90}, "P 1") + kAtoms);
  const double offset_mm = 100 * (7.0 / 30) / (1 / wavelength_A - 1.0 / 21);
  const std::string flags = fmt::format(
      " -Na 9 -Nb 10 -Nc 11 -lambda {} -denzo -detpixels 5 -pixel 0.02 -Xbeam 0.05 -Ybeam {} "
      "-oversample 1 -polar 0.8",
      wavelength_A, 0.05 - offset_mm);
  const std::string energy = fmt::format(" --energy {}", 12398.42 / wavelength_A);
  const std::vector<float> summed = image_of(
      "sfcalc model.pdb --out floatimage.bin --out F.tsv --out F.png" + energy + " --" + flags);
  const FractionalIndex middle = factors()[12].index;
  ASSERT_THAT(middle, testing::Pointwise(testing::DoubleNear(1e-9), FractionalIndex{-1, 0, 7}));

  const std::vector<float> from_model =
      image_of("simulate --model physical --structure model.pdb" + flags);
  ASSERT_EQ(workspace.run("sfcalc model.pdb --dmin 3 --out F.hkl" + energy).status, 0);
  const std::vector<float> from_file =
      image_of("simulate --model physical -hkl F.hkl -cell 21 25 30" + flags);
  ASSERT_GT(summed[12], 0);
  EXPECT_NEAR(from_model[12], summed[12], 1e-6 * summed[12]);
  EXPECT_NEAR(from_file[12], summed[12], 1e-6 * summed[12]);
  // Beside the peak the simulation keeps its F, while the direct sum's changes a little.
  EXPECT_NEAR(from_model[0], summed[0], 0.05 * summed[0]);
}

TEST_F(Sfcalc, ACaseCanNameAModelWithATableForEachWavelength) {
  const std::string start =
      "flags = '-N 4 -lambda 0.98 -dispersion 2 -dispsteps 3 -misset 5 9 20 -detpixels 24 -pixel "
      "2'\n"
      "[structure_factors]\nstructure = 'model.pdb'\n";
  workspace.write("plain.toml", start);
  workspace.write("edge.toml", start + "per_wavelength = true\n");
  const std::vector<float> plain = image_of("simulate --case plain.toml");
  EXPECT_NE(image_of("simulate --case edge.toml"), plain);
  EXPECT_EQ(workspace.run("check floatimage.bin --case edge.toml").status, 0);
  EXPECT_EQ(workspace.run("check floatimage.bin --case plain.toml").status, 1);
  EXPECT_EQ(workspace.run("validate --case edge.toml --port openmp").status, 0);
}

TEST_F(Sfcalc, GemmiRunsAsAPeerAndDeclinesWhatItLacks) {
  const Outcome outcome = workspace.run(
      "bench --case sum-triclinic --case sum-one-atom --port openmp:tuned --peer gemmi --seconds "
      "0.01");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("3 passed"), HasSubstr("no fractional indices")));
}

}  // namespace
}  // namespace braggbench::test
