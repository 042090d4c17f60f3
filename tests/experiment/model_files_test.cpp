// Coordinate files in the forms that archives and programs write.
#include <numbers>

#include <fmt/format.h>

#include "experiment/structure/atomic_model.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kBOverU = 8 * std::numbers::pi * std::numbers::pi;

AtomicModel model_in(const std::string& text) {
  InputContext context;
  return read_model({"model", text}, "", context);
}

std::string model_refusal(const std::string& text) {
  return refusal_of([&] { model_in(text); });
}

std::string pdb_cell(double edge_A, std::string_view group = "P 1") {
  return fmt::format("CRYST1{0:9.3f}{0:9.3f}{0:9.3f}  90.00  90.00  90.00 {1:11}\n", edge_A, group);
}

std::string pdb_atom(std::string_view name, std::string_view residue = "LIG",
                     std::string_view ending = "") {
  return fmt::format(
      "ATOM      1 {:4} {:>3} A   1       1.000   2.000   3.000  1.00 10.00      {}\n", name,
      residue, ending);
}

// `columns` and `rows` follow id, type_symbol and the position.
std::string mmcif_with(const std::string& items, const std::string& columns = "",
                       const std::string& values = "") {
  return "data_x\n_cell.length_a 20\n_cell.length_b 20\n_cell.length_c 20\n" + items +
         "\nloop_\n_atom_site.id\n_atom_site.type_symbol\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_"
         "atom_site.Cartn_z\n" +
         columns + "\n1 S0+ 1 2 3 " + values + "\n";
}

std::vector<int> elements_in(const std::string& text) {
  const Structure structure = model_in(text).structure;
  std::vector<int> elements;
  elements.reserve(structure.atoms.size());
  for (const bb_atom& atom : structure.atoms)
    elements.push_back(static_cast<int>(structure.species[atom.species].atomic_number));
  return elements;
}

TEST(ModelFiles, OperatorsComeBeforeTheHallSymbolAndThatBeforeTheName) {
  const std::string name = "_symmetry.space_group_name_H-M 'P 21'\n";
  const std::string hall = "_space_group.name_Hall 'P 2xa'\n";
  const std::string listed = "loop_\n_symmetry_equiv.pos_as_xyz\n";
  for (const auto& [items, group] : std::vector<std::pair<std::string, std::string>>{
           {name, "P 1 21 1"},
           {name + hall, "P 21 1 1"},
           {name + hall + listed + "x,y,z '-X, -Y, 0.5+Z'", "P 1 1 21"},
           {"_symmetry.space_group_name_H-M 'C 2'\n" + listed + "x,y,z -x,y,-z", "C 1 2 1"},
           {"_symmetry.space_group_name_H-M 'P n n n'\n_space_group.name_Hall '-P 2ab 2bc'",
            "P n n n:2"}}) {
    EXPECT_EQ(model_in(mmcif_with(items)).space_group, group) << items;
  }
  const AtomicModel shifted = model_in(mmcif_with(listed + "x,y,z 1/4-x,-y,-z"));
  EXPECT_EQ(shifted.space_group, "P 1");
  EXPECT_THAT(shifted.structure.symmetry.at(1).shift, ElementsAre(0.25, 0, 0));
  EXPECT_THAT(model_refusal(mmcif_with(listed + "x,y,z -y,x,z")), HasSubstr("are no group"));
  EXPECT_THAT(model_refusal(mmcif_with(listed + "x,y,z x,y")),
              HasSubstr("'x,y' is not a symmetry operator"));
}

TEST(ModelFiles, OtherSpellingsOfANameAreRead) {
  for (const auto& [written, group] : {std::pair{"F m 3 m", "F m -3 m"},
                                       {"Pa3", "P a -3"},
                                       {"I a 3 d", "I a -3 d"},
                                       {"F d 3 m:2", "F d -3 m:2"},
                                       {"F d -3 m S", "F d -3 m:1"},
                                       {"P2(1)/c", "P 1 21/c 1"},
                                       {"C m c e", "C m c a"},
                                       {"F -4 3 m", "F -4 3 m"}}) {
    EXPECT_EQ(model_in(pdb_cell(20, written) + pdb_atom(" C")).space_group, group);
  }
}

TEST(ModelFiles, AnOriginIsTakenOnlyFromTheFile) {
  const std::string model = pdb_cell(20, "P 4/n") + pdb_atom(" C");
  EXPECT_THAT(model_refusal(model), HasSubstr("'P 4/n:1' or 'P 4/n:2'"));
  std::string remarks;
  for (const char* op : {"X,Y,Z", "-X,-Y,Z", "1/2-Y,1/2+X,Z", "1/2+Y,1/2-X,Z", "1/2-X,1/2-Y,-Z",
                         "1/2+X,1/2+Y,-Z", "Y,-X,-Z", "-Y,X,-Z"})
    remarks += fmt::format("REMARK 290       1555   {}\n", op);
  EXPECT_EQ(model_in(remarks + model).space_group, "P 4/n:1");
}

TEST(ModelFiles, TheFirstModelHasItsOwnCell) {
  const auto frame = [](double edge_A) {
    return pdb_cell(edge_A) + "MODEL\n" + pdb_atom(" C") + "ENDMDL\n";
  };
  const AtomicModel model = model_in(frame(20) + frame(30));
  EXPECT_EQ(model.cell[0], 20);
  EXPECT_EQ(elements_in(pdb_cell(20) + pdb_atom(" C") + pdb_cell(30) + pdb_atom(" C")).size(), 1);
  EXPECT_EQ(model.structure.atoms.size(), 1);
  EXPECT_EQ(
      model_in(pdb_cell(20) + pdb_atom(" C") + "END\n" + pdb_cell(30) + pdb_atom(" C")).cell[0],
      20);
}

TEST(ModelFiles, EveryFormOfDisplacementCounts) {
  const std::string group = "_symmetry.space_group_name_H-M 'P 1'";
  const auto atom_in = [](const std::string& text) { return model_in(text).structure.atoms.at(0); };
  EXPECT_DOUBLE_EQ(
      atom_in(mmcif_with(group, "_atom_site.B_iso_or_equiv _atom_site.U_iso_or_equiv", "? 0.25(1)"))
          .b_A2,
      kBOverU / 4);
  const auto tags = [](const std::string& start) {
    return fmt::format("{0}[1][1] {0}[2][2] {0}[3][3] {0}[1][2] {0}[1][3] {0}[2][3] ", start);
  };
  const std::string values = "10 20 30 1 2 3";
  for (const std::string& text : {mmcif_with(group) + "loop_ _atom_site_anisotrop.id " +
                                      tags("_atom_site_anisotrop.B") + "1 " + values,
                                  mmcif_with(group, tags("_atom_site.aniso_B"), values)}) {
    const bb_atom atom = atom_in(text);
    EXPECT_EQ(atom.anisotropic, 1);
    EXPECT_NEAR(atom.u_A2[1], 20 / kBOverU, 1e-12);
    EXPECT_NEAR(atom.u_A2[4], 2 / kBOverU, 1e-12);
  }
}

TEST(ModelFiles, ASmallMoleculesSpecialPositionsCountOnce) {
  const Structure structure = model_in(R"(data_global
_journal_year 1999
data_zinc
_cell_length_a 2.665(1) _cell_length_b 2.665(1) _cell_length_c 4.947(2) _cell_angle_gamma 120
_space_group_name_H-M_alt 'P 63/m m c'
loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z _atom_site_occupancy
Zn1 0.3333 0.6667 0.25 1
O1 0 0 0.025 0.5
loop_ _atom_site_aniso_label _atom_site_aniso_U_11 _atom_site_aniso_U_22 _atom_site_aniso_U_33
_atom_site_aniso_U_12 _atom_site_aniso_U_13 _atom_site_aniso_U_23
Zn1 0.01 0.01 0.03 0.005 0 0
)")
                                  .structure;
  ASSERT_EQ(structure.symmetry.size(), 24);
  EXPECT_DOUBLE_EQ(24 * structure.atoms.at(0).occupancy, 2);
  EXPECT_DOUBLE_EQ(24 * structure.atoms.at(1).occupancy, 4 * 0.5);  // a split site
  // In hexagonal axes U12 = U11 / 2 is a circle in the plane.
  const auto near = [](double value) { return DoubleNear(value, 1e-12); };
  EXPECT_THAT(structure.atoms[0].u_A2,
              ElementsAre(near(0.01), near(0.01), near(0.03), near(0), near(0), near(0)));
}

TEST(ModelFiles, ASmallMoleculesLabelsGiveElementsAndTensors) {
  const std::string text =
      R"(data_x _cell_length_a 9 _cell_length_b 9 _cell_length_c 9 _space_group_IT_number 1
loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z
FeM1 0 0 0 Wat1 .1 .2 .3 C1A .5 .5 .5 CL2 .3 .3 .3
)";
  EXPECT_THAT(elements_in(text), ElementsAre(26, 8, 6, 17));
  EXPECT_THAT(model_refusal(text + "_atom_site_aniso_label C(1A) _atom_site_aniso_U_11 0.1"),
              HasSubstr("no atom of that label"));
}

TEST(ModelFiles, NamesGiveElementsOnlyWhereTheyAreClear) {
  const std::string cell = pdb_cell(20);
  EXPECT_THAT(elements_in(cell + pdb_atom(" CA", "ALA") + pdb_atom("HG11", "VAL") +
                          pdb_atom("1HG1", "VAL") + pdb_atom("CA", "CA") + pdb_atom("FE", "HEM") +
                          pdb_atom(" NA", "HEM") + pdb_atom("SE", "MSE") + pdb_atom(" ZN", "ZN")),
              ElementsAre(6, 1, 1, 20, 26, 7, 34, 30));
  EXPECT_THAT(
      elements_in(cell + pdb_atom("N", "ALA") + pdb_atom("CA", "ALA") + pdb_atom("CD", "GLU")),
      ElementsAre(7, 6, 6));
  EXPECT_THAT(model_refusal(cell + pdb_atom("C1") + pdb_atom("CA")),
              HasSubstr("its name does not settle it"));
  EXPECT_THAT(model_refusal(cell + pdb_atom(" SOD", "SOD")),
              HasSubstr("its name does not settle it"));
  const std::string header = fmt::format("{:62}1ABC      1ABC   1\n", "HEADER");
  EXPECT_THAT(elements_in(header + cell + pdb_atom(" N", "ALA", "1ABC  12") +
                          pdb_atom(" O", "ALA", "1ABCB123") + "END"),
              ElementsAre(7, 8));
}

TEST(ModelFiles, OneThatIsCutShortIsRefusedAndOneThatIsEditedIsNot) {
  const std::string start = pdb_cell(20) + pdb_atom(" C");
  const std::string master = fmt::format("{:50}    9\nEND\n", "MASTER");
  const std::string refined = "REMARK   3   PROTEIN ATOMS            : 9\n";
  const std::string counted =
      mmcif_with("_symmetry.space_group_name_H-M 'P 1'\n_refine_hist.number_atoms_total 9");
  const std::string archived =
      mmcif_with("_symmetry.space_group_name_H-M 'P 1'\n_pdbx_database_status.status_code REL\n# ");
  for (const std::string& text :
       {refined + start, start + master, "MODEL\n" + start, start + pdb_atom(" C").substr(0, 60),
        counted, archived, archived + "2 C 1"}) {
    EXPECT_THAT(model_refusal(text), HasSubstr("cut short")) << text;
  }
  for (const std::string& text : {start, refined + start + "END\n", start + "TER\n" + master,
                                  counted + "#\n", archived + "# \n"})
    EXPECT_EQ(model_in(text).structure.atoms.size(), 1) << text;
}

TEST(ModelFiles, ScaleRecordsPlaceTheAtomsInTheCell) {
  const std::string turned =
      "SCALE1      0.000000  0.050000  0.000000        0.25000\n"
      "SCALE2     -0.050000  0.000000  0.000000        0.00000\n"
      "SCALE3      0.000000  0.000000  0.050000        0.00000\n";
  const auto near = [](double value) { return DoubleNear(value, 1e-12); };
  EXPECT_THAT(model_in(pdb_cell(20) + turned + pdb_atom(" C")).structure.atoms.at(0).position_A,
              ElementsAre(near(7), near(-1), near(3)));
  EXPECT_THAT(model_refusal(pdb_cell(30) + turned + pdb_atom(" C")),
              HasSubstr("is of another cell"));
  EXPECT_THAT(
      model_refusal(pdb_cell(20) + "MTRIX1   2  2.000000  0.000000  0.000000        0.00000\n" +
                    pdb_atom(" C")),
      HasSubstr("operator 2 is not a rotation"));
}

}  // namespace
}  // namespace braggbench::test
