// MTZ files, written here record by record so that the reader's library does not check itself.
#include "experiment/structure/mtz.hpp"

#include <cmath>

#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr double kDefault = -1;

struct Column {
  std::string label;
  char type;
};

// In P 1 2 1, where h k l and -h k -l are alike, and reflections with k = 0 are centric.
std::string mtz_with(std::vector<Column> columns, const std::vector<float>& values) {
  if (std::none_of(columns.begin(), columns.end(),
                   [](const Column& column) { return column.type == 'H'; }))
    columns.insert(columns.begin(), {{"H", 'H'}, {"K", 'H'}, {"L", 'H'}});
  const std::vector<std::int32_t> header_word{21 + static_cast<std::int32_t>(values.size())};
  std::string bytes = "MTZ " + std::string(bytes_of(header_word)) + "DA";  // little-endian
  bytes.resize(80);
  bytes += bytes_of(values);
  const auto add = [&](const std::string& record) { bytes += fmt::format("{:80}", record); };
  add("VERS MTZ:V1.1");
  add(fmt::format("NCOL {} {} 0", columns.size(), values.size() / columns.size()));
  add("CELL 20 30 40 90 100 90");
  add("SYMINF 2 2 P 3 'P 1 2 1' PG2");
  add("SYMM X,Y,Z");
  add("SYMM -X,Y,-Z");
  add("VALM NAN");
  for (const Column& column : columns)
    add(fmt::format("COLUMN {} {} 0 0 0", column.label, column.type));
  add("END");
  add("MTZENDOFHEADERS");
  return bytes;
}

class Mtz : public testing::Test {
 protected:
  void read(const std::string& bytes, const std::vector<std::string>& labels = {}) {
    space.write("data.mtz", bytes);
    contents = read_mtz(read_file(space.path("data.mtz")), labels, context);
  }

  [[nodiscard]] double amplitude(const Miller& index) const {
    const StructureFactors table = tabulate(contents.reflections, kDefault, "data.mtz");
    return table.amplitudes.at(table.position(index));
  }

  Workspace space;
  InputContext context;
  MtzAmplitudes contents;
};

TEST_F(Mtz, MeanAmplitudesGoToAllSymmetryAndFriedelMates) {
  read(mtz_with({{"F", 'F'}}, {1, 2, 3, 50, 1, 1, 1, NAN}));
  for (const Miller& mate : std::vector<Miller>{{1, 2, 3}, {-1, 2, -3}, {-1, -2, -3}, {1, -2, 3}}) {
    EXPECT_EQ(amplitude(mate), 50);
  }
  EXPECT_EQ(amplitude({-1, 2, 3}), kDefault);
  EXPECT_EQ(amplitude({1, 1, 1}), kDefault);
  EXPECT_EQ(contents.cell[1], 30);
  EXPECT_DOUBLE_EQ(contents.cell[4] * kDegreesPerRadian, 100);
}

TEST_F(Mtz, AnomalousPairsStayApart) {
  read(mtz_with({{"F", 'F'}, {"F(-)", 'G'}, {"F(+)", 'G'}}, {1, 2, 3, 55, 60, 50}));
  EXPECT_EQ(amplitude({1, 2, 3}), 50);
  EXPECT_EQ(amplitude({-1, 2, -3}), 50);
  EXPECT_EQ(amplitude({-1, -2, -3}), 60);
  EXPECT_EQ(amplitude({1, -2, 3}), 60);
  EXPECT_THAT(context.warnings(), Contains(HasSubstr("using F(+),F(-)")));
}

TEST_F(Mtz, HalfAPairStandsForBoth) {
  read(mtz_with({{"F(+)", 'G'}, {"F(-)", 'G'}}, {1, 0, 3, 70, NAN, 1, 2, 3, NAN, 80}));
  EXPECT_EQ(amplitude({1, 0, 3}), 70);
  EXPECT_EQ(amplitude({-1, 0, -3}), 70);
  EXPECT_EQ(amplitude({1, 2, 3}), 80);
  EXPECT_EQ(amplitude({-1, -2, -3}), 80);
}

TEST_F(Mtz, IntensitiesBecomeAmplitudes) {
  read(mtz_with({{"F", 'F'}, {"I", 'J'}}, {1, 2, 3, 1, 49, 1, 1, 1, 1, -4}), {"I"});
  EXPECT_EQ(amplitude({1, 2, 3}), 7);
  EXPECT_EQ(amplitude({1, 1, 1}), 0);
  EXPECT_THAT(context.warnings(), Contains(HasSubstr("sqrt(I)")));
}

TEST_F(Mtz, UselessFilesAreRefusedByName) {
  const std::string good = mtz_with({{"F", 'F'}}, {1, 2, 3, 50});
  EXPECT_THAT(refusal_of([&] { read(good, {"FP"}); }), HasSubstr("labelled FP, only F"));
  for (const std::string& bytes :
       {good.substr(0, 10), good.substr(0, 90), good.substr(0, good.size() - 160),
        mtz_with({{"F", 'F'}}, {1, 2, 3, NAN}), mtz_with({{"PHI", 'P'}}, {1, 2, 3, 50}),
        mtz_with({{"F", 'F'}}, {NAN, 2, 3, 50})}) {
    EXPECT_THAT(refusal_of([&] { read(bytes); }), HasSubstr("data.mtz"));
  }
}

TEST_F(Mtz, AHeaderThatClaimsMoreThanTheFileHoldsIsRefused) {
  for (const char* record : {"NCOL 4 2000000000 0", "NCOL 4 1 9000000"}) {
    std::string bytes = mtz_with({{"F", 'F'}}, {1, 2, 3, 50});
    bytes.replace(bytes.find("NCOL"), 80, fmt::format("{:80}", record));
    EXPECT_THAT(refusal_of([&] { read(bytes); }), HasSubstr("data.mtz claims"));
  }
}

TEST_F(Mtz, ColumnsAreFoundByLabelAndType) {
  read(mtz_with({{"F", 'F'}, {"L", 'H'}, {"K", 'H'}, {"H", 'H'}}, {50, 3, 2, 1}));
  EXPECT_EQ(amplitude({1, 2, 3}), 50);
  read(mtz_with({{"FA(+)", 'G'}, {"FB(+)", 'G'}, {"FB(-)", 'G'}, {"FA(-)", 'G'}},
                {1, 2, 3, 10, 20, 30, 40}));
  EXPECT_EQ(amplitude({-1, -2, -3}), 40);
  read(mtz_with({{"F(+)", 'F'}, {"F(-)", 'F'}}, {1, 2, 3, 10, 20}));
  EXPECT_EQ(amplitude({-1, -2, -3}), 20);
  read(mtz_with({{"X", 'Q'}, {"X", 'F'}}, {1, 2, 3, 10, 20}), {"X"});
  EXPECT_EQ(amplitude({1, 2, 3}), 20);
}

TEST_F(Mtz, TheOperatorsCountAndNotTheName) {
  for (const char* name : {"'No.3   '", "'P 1 1 2'"}) {
    std::string bytes = mtz_with({{"F", 'F'}}, {1, 2, 3, 50});
    read(bytes.replace(bytes.find("'P 1 2 1'"), 9, name));
    EXPECT_EQ(amplitude({-1, 2, -3}), 50) << name;
    EXPECT_EQ(amplitude({-1, -2, 3}), kDefault) << name;
  }
}

TEST_F(Mtz, UnmergedDataAreRefusedEvenWithoutBatches) {
  for (const std::string& bytes : {mtz_with({{"M/ISYM", 'Y'}, {"I", 'J'}}, {1, 2, 3, 1, 50}),
                                   mtz_with({{"I", 'J'}}, {1, 2, 3, 50, 1, 2, 3, 60}),
                                   mtz_with({{"I", 'J'}}, {1, 2, 3, 50, -1, 2, -3, 60})}) {
    EXPECT_THAT(refusal_of([&] { read(bytes); }), HasSubstr("data.mtz is unmerged"));
  }
  read(mtz_with({{"F", 'F'}}, {1, 2, 3, 50, -1, 2, -3, 50, -1, -2, -3, 60}));
  EXPECT_EQ(amplitude({1, -2, 3}), 60);
}

TEST_F(Mtz, AGzippedFileGivesTheSameImage) {
  space.write("data.mtz", mtz_with({{"F", 'F'}}, {1, 0, 0, 50, 0, 1, 1, 70}));
  const std::string command = "simulate -detpixels 4 -pixel 5 -nointerpolate -hkl data.mtz";
  ASSERT_EQ(space.run(command).status, 0);
  const std::string expected = space.read("floatimage.bin");
  ASSERT_EQ(Process({"/bin/sh", "-c", "gzip data.mtz && rm floatimage.bin"}, space.path(""), {})
                .wait()
                .status,
            0);
  ASSERT_EQ(space.run(command + ".gz").status, 0);
  EXPECT_EQ(space.read("floatimage.bin"), expected);
}

}  // namespace
}  // namespace braggbench::test
