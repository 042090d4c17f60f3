// Tables whose header names the columns, and tables with holes.
#include "experiment/nanobragg/materials.hpp"
#include "experiment/nanobragg/sources.hpp"
#include "experiment/structure/hkl.hpp"
#include "formats/text/text_table.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

std::vector<double> indices_in(const std::string& text) {
  TextTable table({"table", text}, "h k l", index_columns(), TextTable::RowStart::indices);
  std::vector<double> indices;
  for (auto row = table.next_row(3, SIZE_MAX); !row.empty(); row = table.next_row(3, SIZE_MAX))
    indices.insert(indices.end(), row.begin(), row.begin() + 3);
  return indices;
}

std::vector<ListedSource> sources_in(const std::string& text) {
  const Workspace space;
  space.write("table", text);
  Recipe recipe;
  recipe.flags.beam.source_file = space.path("table");
  InputContext context;
  return list_sources(recipe, {}, context);
}

TEST(TableHeaders, IndicesAreFoundByNameInAnyOrderAndCase) {
  for (const char* text :
       {",h,k,l\n0,1,2,3\n1,4,5,6\n", "L K H\n3 2 1\n6 5 4\n", "# l k h\n3 2 1\n6 5 4\n",
        "lattice\th\tk\tl\tintensity\tstatus\n0\t1\t2\t3\tnan\tgap\n0\t4\t5\t6\t\tok\n",
        "My list\n\"note\";\"K\";\"H\";\"L\"\n\"a; #1\";2;1;3\n#N/A;5;4;6\n;;;\n",
        "run,kind,h,k,l\nfirst,weak,1,2,3\n# a remark\nsecond,,4,5,6",
        "\"\",\"h\",\"k\",\"l\"\n\"1\",1,2,3\n\"2\",4,5,6\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1 2 3\n\"2\" 4 5 6\n", "   l  k  h\n0  3  2  1\n1  6  5  4\n",
        "k,h,l\n2 1 3\n5 4 6\n", "h k l\n1 2 3 45.5\n4 5 6 7.5\n",
        "l k h\n--- --- ---\n3 2 1\n6 5 4\n"}) {
    EXPECT_THAT(indices_in(text), ElementsAre(1, 2, 3, 4, 5, 6)) << text;
  }
}

TEST(TableHeaders, AHoleNeverShiftsAColumnOrDropsARow) {
  for (const auto& [text, line] :
       std::vector<std::pair<std::string, int>>{{"h,k,l\n1,2,3\n#N/A,5,6\n", 3},
                                                {"#N/A,#N/A,#N/A\n4,5,6\n", 1},
                                                {"NA NA NA\n4 5 6\n", 1},
                                                {"1 2 3\n#DIV/0! 5 6\n", 2},
                                                {"h,k,l,F\n1,,3,9\n", 2},
                                                {"h\tk\tl\tF\n\t2\t3\t9\n", 2},
                                                {"1,,3,9\n", 1},
                                                {"id,h,k,l\n1,1,2,3\nTotal,1,2,3\n", 3},
                                                {",2,3,9,8\n", 1},
                                                {"1\t\t3\t9\t8\n", 1},
                                                {"F l k h\n9 3 2\n", 2},
                                                {"h k l\n0 1 2 3\n1 4 5 6\n", 1},
                                                {"id,a,b,c\n0,1,2,3\n", 1},
                                                {"h,k,l,H\n1,2,3,4\n", 1}}) {
    EXPECT_THAT(refusal_of([&, &table = text] { indices_in(table); }),
                HasSubstr(fmt::format("table, line {}:", line)))
        << text;
  }
}

TEST(TableHeaders, AnAmplitudeIsNotTakenFromAnotherQuantity) {
  for (const char* text : {"sigF Fobs l k h\n0.5 45.5 3 2 1\n", "h k l F_native\n1 2 3 45.5\n",
                           "F;H;K;L\n45,5;1;2;3\n"})
    EXPECT_THAT(read_hkl({"table", text}), ElementsAre(FieldsAre(Miller{1, 2, 3}, 45.5))) << text;
  for (const char* text :
       {"h k l I\n1 2 3 49\n", "h,k,l,F_squared_meas\n1,2,3,49\n", "h k l F\u00B2\n1 2 3 49\n",
        "h k l counts\n1 2 3 49\n", "h\tk\tl\tre\tim\n1\t2\t3\t4\t5\n", "h k l Fo Fc\n1 2 3 4 5\n"})
    EXPECT_THAT(refusal_of([&] {
                  read_hkl({"table", text});
                }),
                HasSubstr("table, line 1:"))
        << text;
}

TEST(TableHeaders, SourcesMayLackTheirWeights) {
  const std::vector<ListedSource> sources = sources_in("Wavelength (m),z,y,x\n2e-10,0,0,-10\n");
  EXPECT_THAT(sources, ElementsAre(FieldsAre(Triple{10, 0, 0}, testing::DoubleEq(2), 1, "")));
  for (const char* text :
       {"-10\t0\t0\t\t1e-10\n", "-10,0,0,#N/A,1e-10\n", "x y z weight wavelength\n-10 0 0 1e-10\n",
        "x y z energy\n-10 0 0 9000\n", "-10\t0\t0\t1\t1e-10\n\t0\t0\t1\t1e-10\n"}) {
    EXPECT_THAT(refusal_of([&] { sources_in(text); }), HasSubstr("table, line")) << text;
  }
}

TEST(TableHeaders, ABackgroundsColumnsAreFoundByName) {
  const Workspace space;
  const auto curve_in = [&](const char* text) {
    space.write("table.stol", text);
    InputContext context;
    return build_scatterer(parse_layer(space.path("table.stol").string() + ":1:1:18"), 1e-4,
                           context)
        .curve;
  };
  EXPECT_THAT(curve_in("F,sin(theta)/lambda\n2,0\n3,0.5\n"),
              FieldsAre(ElementsAre(0, 0.5), ElementsAre(2, 3)));
  for (const char* text : {"Q F\n0 2\n6 3\n", "1/d F\n0 2\n1 3\n"})
    EXPECT_THAT(refusal_of([&] { curve_in(text); }), HasSubstr("has no column stol"));
}

}  // namespace
}  // namespace braggbench::test
