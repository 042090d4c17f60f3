// Measured frames decode to the pixels that dxtbx and h5py give.
#include "tests/formats/frame_files.hpp"

#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/helpers/outside_data.hpp"

namespace braggbench::test {
namespace {

class MeasuredFrames : public testing::Test {
 protected:
  void SetUp() override {
    if (folder_named_by("BRAGGBENCH_DATA").empty()) {
      GTEST_SKIP() << "set BRAGGBENCH_DATA to the folder of real data";
    }
  }

  std::filesystem::path images = folder_named_by("BRAGGBENCH_DATA") / "images";
  Workspace space;
};

// Without the axes of length 1, which only some formats store.
std::string shape_of(const FrameFile& file) {
  std::vector<std::uint32_t> sizes{file.frame_count(), file.shape().panels, file.shape().slow_count,
                                   file.shape().fast_count};
  std::erase(sizes, 1);
  return fmt::format("{}", fmt::join(sizes, "x"));
}

TEST_F(MeasuredFrames, HaveTheirShapesAndDigests) {
  std::istringstream table(read_file(images / "pixels.tsv").content);
  std::string line;
  std::getline(table, line);
  int checked = 0;
  space.program = "/usr/bin/env";
  for (; std::getline(table, line); ++checked) {
    const Words columns = split_on_blanks(line);  // file, shape, min, max, sum, sha256
    SCOPED_TRACE(columns.at(0));
    const FrameFile file(images / columns[0]);
    EXPECT_EQ(shape_of(file), columns.at(1).substr(columns[1].starts_with("1x") ? 2 : 0));
    std::string bytes;
    for (std::uint32_t frame = 0; frame < file.frame_count(); ++frame) {
      bytes += bytes_of(stored_pixels(file, frame));
    }
    space.write("pixels", bytes);
    EXPECT_THAT(space.run("sha256sum pixels").out, testing::StartsWith(columns.at(5)));
  }
  EXPECT_GT(checked, 0);
}

TEST_F(MeasuredFrames, AreRefusedWhenCutShort) {
  for (const char* name :
       {"lcysteine/l-cyst_01_00001.cbf.gz", "thermolysin/idx-20130301060858401.cbf",
        "thermolysin/idx-20130301060858401.h5", "formats/adsc.img.bz2"}) {
    const std::string whole = read_file(images / name).content;
    for (const std::size_t percent : {1, 40, 95}) {
      space.write("cut.dat", whole.substr(0, whole.size() * percent / 100));
      EXPECT_THAT(refusal_of_frame(space.path("cut.dat")), names("cut.dat", "cut short")) << name;
    }
  }
}

}  // namespace
}  // namespace braggbench::test
