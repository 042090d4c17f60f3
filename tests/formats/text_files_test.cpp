// Tables of numbers as people and spreadsheets save them, and the dump of an hkl file.
#include <cmath>

#include "experiment/structure/hkl.hpp"
#include "support/geometry.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

std::vector<Reflection> reflections_in(const std::string& text) {
  return read_hkl({"table.hkl", text});
}

TEST(TextTables, OrdinaryFormsGiveTheSameNumbers) {
  for (const char* text : {"-1 2 -3 45.5\n0 0 1 7\n", "\xEF\xBB\xBF-1 2 -3 45.5\r\n0 0 1 7",
                           "-1\t2\t-3\t45.5\r0\t0\t1\t7\r", "h,k,l,F\n-1,2,-3,45.5\n,,,\n0,0,1,7\n",
                           "\"-1\";\"2\";\"-3\";\"45.5\"\n0;0;1;7\n",
                           "Lysozyme at 100 K\n\n# comment\n-1 2 -3 45.5 # strong\n0 0 +1 7.\n",
                           "  -1   2-3 4.55D+01\n0.0 0.0 1.0 7e0\n"}) {
    EXPECT_THAT(reflections_in(text),
                ElementsAre(FieldsAre(Miller{-1, 2, -3}, 45.5), FieldsAre(Miller{0, 0, 1}, 7)))
        << text;
  }
}

TEST(TextTables, WholeNumbersKeepTheirSizeAndSign) {
  const std::vector<Reflection> rows =
      reflections_in("1 0 0 2147483648\n2 0 0 -99999999999\n3 0 0 007\n4 0 0 -0\n");
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[0].amplitude, 2147483648.0);
  EXPECT_EQ(rows[1].amplitude, -99999999999.0);
  EXPECT_EQ(rows[2].amplitude, 7);
  EXPECT_TRUE(std::signbit(rows[3].amplitude));
}

TEST(TextTables, ABadRowIsRefusedWhereverItIs) {
  for (const std::string row :
       {"O 0 1 5", "l O 1 5", "O O O 5", "\u22121 \u22121 0 5", "1 0 0 nan", "nan 0 0 1", "1 0 0",
        "1 0 0 5 0.3", "1.5 0 0 2", "1 0 0 2,500", "1 0 0 5e", "900000 0 0 1"}) {
    EXPECT_THAT(refusal_of([&] { reflections_in(row + "\n1 1 1 9\n"); }),
                HasSubstr("table.hkl, line 1:"))
        << row;
    EXPECT_THAT(refusal_of([&] { reflections_in("1 1 1 9\r\n\r\n" + row); }),
                HasSubstr("table.hkl, line 3:"))
        << row;
  }
}

TEST(TextTables, FilesWithoutRowsAreRefused) {
  EXPECT_THAT(refusal_of([] { reflections_in(""); }), HasSubstr("no rows"));
  EXPECT_THAT(refusal_of([] { reflections_in("h k l F\n"); }), HasSubstr("no rows"));
  EXPECT_THAT(refusal_of([] { reflections_in({"1\0 \0", 4}); }), HasSubstr("UTF-16"));
}

TEST(Hkl, GapsTakeTheDefaultAndALaterDuplicateWins) {
  const StructureFactors table = tabulate(reflections_in("0 0 -1 5\n0 0 1 6\n0 0 -1 7\n"), 2, "");
  EXPECT_EQ(table.first, (Miller{0, 0, -1}));
  EXPECT_THAT(table.amplitudes, ElementsAre(7, 2, 6));
}

TEST(Hkl, AHugeBoxIsRefused) {
  EXPECT_THAT(refusal_of([] { tabulate(reflections_in("0 0 0 1\n9999 9999 9999 1"), 0, "wide"); }),
              HasSubstr("over the limit"));
}

TEST(Hkl, ADumpIsReadBackUnlessItIsCutShort) {
  const StructureFactors table = tabulate(reflections_in("-1 0 2 5\n1 1 5 6.25\n"), 2, "");
  std::string dump = encode_dump(table);
  EXPECT_THAT(read_dump({"Fdump.bin", dump}),
              FieldsAre(table.first, table.count, table.amplitudes));
  dump.pop_back();
  EXPECT_THAT(refusal_of([&] { read_dump({"Fdump.bin", dump}); }), HasSubstr("wrong length"));
}

TEST(AMatrix, ItsColumnsAreTheReciprocalAxesTimesTheWavelength) {
  const Workspace space;
  space.write("A.mat", "0 0.2 0\n0 0 0.4\n0.1 0 0\n0 0 0\nSYMM P1\n");
  Recipe recipe = recipe_with("-lambda 2 -mat " + space.path("A.mat").string());
  recipe.flags.crystal.cell.reset();
  InputContext context;
  const bb_crystal crystal = build_exposure(recipe, context).spots.value().crystal.settings;
  EXPECT_TRUE(Vector3d(crystal.cell_A[0]).isApprox(Vector3d(0, 0, 20)));
  EXPECT_TRUE(Vector3d(crystal.cell_A[1]).isApprox(Vector3d(10, 0, 0)));
  EXPECT_TRUE(Vector3d(crystal.cell_A[2]).isApprox(Vector3d(0, 5, 0)));
}

TEST(SourceFile, AWavelengthInAngstromIsRefused) {
  const Workspace space;
  space.write("sources.txt", "-10 0 0 1 1.54\n");
  EXPECT_THAT(refusal_of([&] { spots_with("-sourcefile " + space.path("sources.txt").string()); }),
              HasSubstr("line 1: the wavelength must be in metres"));
}

}  // namespace
}  // namespace braggbench::test
