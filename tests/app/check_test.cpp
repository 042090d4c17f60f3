// `check`, on images from our own `simulate`. tests/conformance/ tries it on nanoBragg.c's.
#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "formats/hdf5/hdf5.hpp"
#include "tests/helpers/outside_data.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

constexpr std::uint64_t kFast = 40;
constexpr std::uint64_t kSlow = 30;

class Check : public testing::Test {
 protected:
  void SetUp() override {
    const Outcome outcome = workspace.run("simulate --port openmp --nexus image.nxs", flags_);
    ASSERT_EQ(outcome.status, 0) << outcome;
    image = read_array<float>(workspace.path("floatimage.bin"));
  }

  void expect_check(const std::string& arguments, int status, const std::string& words) const {
    const Outcome outcome = workspace.run("check " + arguments + " --", flags_);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(words));
  }

  void expect_image(int status, const std::string& words) const {
    workspace.write("changed.bin", bytes_of(image));
    expect_check("changed.bin", status, words);
  }

  // As another program might: doubles that hold only float32's digits, under names of its own.
  void write_hdf5(const Words& dataset_names, const hdf5::Shape& shape) const {
    const std::vector<double> values(image.begin(), image.end());
    const hdf5::MemoryFile file;
    for (const std::string& name : dataset_names) file.add(name, values.data(), shape);
    workspace.write("other.h5", file.bytes());
  }

  Workspace workspace;
  std::vector<float> image;
  Words flags_ = split_on_blanks(
      "-cell 23 29 34 81 97 106 -default_F 40 -N 6 -misset 21 -33 48 -detpixels_f 40 "
      "-detpixels_s 30 -pixel 0.5 -oversample 2");
};

TEST_F(Check, PassesARightImageInTheMixedClassByDefault) {
  expect_image(0, "pass (mixed class, physical model)");
  expect_check("floatimage.bin --precision fp64", 0, "1200 of 1200 pixels checked");
  expect_check("floatimage.bin --model nanobragg", 1, "out of bounds");
}

TEST_F(Check, WithoutAModelNamesTheOneThatFitsOrTheClosest) {
  for (const std::string model : {"nanobragg", "cctbx"}) {
    ASSERT_EQ(workspace.run("simulate --model " + model, flags_).status, 0);
    image = read_array<float>(workspace.path("floatimage.bin"));
    expect_image(0, "pass (mixed class, " + model + " model)");
    image.at(7) *= 2;
    expect_image(1, "fail (mixed class, " + model + " model, the closest of the three)");
  }
}

TEST_F(Check, FailsANaN) {
  image.at(2 * kFast + 5) = NAN;
  expect_image(1, "pixel (5, 2) is NaN");
}

TEST_F(Check, FailsTheWeakestPixelOffByOnePercent) {
  *std::min_element(image.begin(), image.end()) *= 0.99F;
  expect_image(1, "1 of 1200 elements");
}

TEST_F(Check, FailsAShiftByOnePixel) {
  std::rotate(image.begin(), image.begin() + 1, image.end());
  expect_image(1, "out of bounds");
}

TEST_F(Check, RefusesAFileOfTheWrongLength) {
  for (const std::size_t pixels : {kFast * kSlow + 1, kFast * kSlow - 1, std::size_t{0}}) {
    image.resize(pixels);
    expect_image(2, "a float image of 1200 pixels has 4800");
  }
}

TEST_F(Check, ReadsOurNexusFileInFullPrecision) {
  expect_check("image.nxs --precision fp64", 0, "pass");
}

TEST_F(Check, FindsTheImageInAnotherProgramsHdf5File) {
  write_hdf5({"photons"}, {kSlow, kFast});
  expect_check("other.h5", 0, "pass");
  expect_check("other.h5 --precision fp64", 1, "out of bounds");
}

TEST_F(Check, AsksWhichOfSeveralDatasetsIsMeant) {
  write_hdf5({"first", "second"}, {kSlow, kFast});
  expect_check("other.h5", 2, "--dataset");
  expect_check("other.h5 --dataset second", 0, "pass");
}

TEST_F(Check, RefusesATransposedDataset) {
  write_hdf5({"photons"}, {kFast, kSlow});
  expect_check("other.h5", 2, "30 rows of 40 pixels");
}

}  // namespace
}  // namespace braggbench::test
