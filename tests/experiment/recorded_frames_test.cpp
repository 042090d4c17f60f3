// From a file's frames to the kernels' pixels: panels, masks, gains, pedestals and reals.
#include "experiment/dials/recorded_frames.hpp"

#include <cmath>
#include <numeric>

#include "formats/images/smv.hpp"
#include "tests/formats/frame_files.hpp"
#include "tests/formats/hdf5_writer.hpp"
#include "tests/fuzz/pickles.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;
using Values = std::vector<double>;

constexpr double kNotValid = -1e99;
constexpr double kOverload = 1e99;
constexpr const char* kFramesPath = "/entry/data/data";

class Recorded : public testing::Test {
 protected:
  expt::Panel& add_panel(std::uint32_t fast_count, std::uint32_t slow_count) {
    expt::Panel& panel = panels.emplace_back();
    panel.origin_mm = {0, 0, -100};
    panel.fast = Vector3d::UnitX();
    panel.slow = Vector3d::UnitY();
    panel.pixel_mm = {1, 1};
    panel.fast_count = fast_count;
    panel.slow_count = slow_count;
    panel.trusted_range = {0, 1000};
    return panel;
  }

  Hdf5Writer create() { return Hdf5Writer(images[0].file); }

  // An array of one row for each panel.
  std::filesystem::path pickled(const std::string& name, const std::vector<Values>& rows) {
    const auto type = name.ends_with("mask") ? FlexArray::Type::boolean : FlexArray::Type::real;
    std::vector<FlexArray> arrays;
    arrays.reserve(rows.size());
    for (const Values& row : rows)
      arrays.push_back({type, 1, static_cast<std::uint32_t>(row.size()), row});
    space.write(name, pickle_of(arrays));
    return space.path(name);
  }

  // Of all frames, as a kernel sees them, in the user's unit.
  Values values(std::optional<double> gain = {}) {
    expt::Experiment experiment;
    experiment.detector = std::make_shared<expt::Detector>(panels);
    experiment.images = images;
    const expt::RecordedFrames frames = expt::open_frames({images, {{&experiment, 0}}}, gain);
    unit = frames.unit;
    const Pixels pixels = expt::read_all(frames.layout, frames.reader);
    Values found;
    while (found.size() < pixels.size()) {
      for (const bb_frame_panel& panel : frames.layout.panels) {
        for (std::uint32_t n = 0; n < panel.fast_count * panel.slow_count; ++n) {
          const std::int32_t pixel = pixels[found.size()];
          found.push_back(pixel < panel.least_trusted  ? kNotValid
                          : pixel > panel.most_trusted ? kOverload
                                                       : pixel / unit.steps);
        }
      }
    }
    return found;
  }

  std::string refusal() {
    return refusal_of([&] { values(); });
  }

  Workspace space;
  std::vector<expt::Panel> panels;
  std::vector<expt::Image> images{{space.path("own.h5")}};
  expt::PixelUnit unit;
};

TEST_F(Recorded, WholeValuesStayAsTheyAreUnderAMaskFile) {
  create().add(kFramesPath, H5T_STD_I32LE, {2, 3}, {50, 60, 1001, 1000, 70, -1});
  for (const double pedestal : {40, 0}) {
    add_panel(3, 1).pedestal = pedestal;
    panels.back().gain = 2.5;
  }
  panels[1].masked = {{1, 0, 2, 1}};
  images[0].pixel_files.mask = pickled("a.mask", {{1, 0, 1}, {1, 1, 1}});
  EXPECT_THAT(values(), ElementsAre(10, kNotValid, kOverload, 1000, kNotValid, kNotValid));
  EXPECT_EQ(unit.steps, 1);
  EXPECT_EQ(unit.gain, 2.5);
}

TEST_F(Recorded, UnlikeGainsGivePhotonsAndTheRangeIsThatOfStoredValues) {
  create().add(kFramesPath, H5T_STD_I32LE, {2, 3}, {1, 1000, 1001, 0, 1000, -1});
  add_panel(3, 1).gain = 4;
  add_panel(3, 1).gain = 0.5;
  panels[1].pedestal = 2.25;
  EXPECT_THAT(values(), ElementsAre(0.25, 250, kOverload, -4.5, 1995.5, kNotValid));
  EXPECT_EQ(unit.gain, 1);
  EXPECT_THAT(values(3), ElementsAre(1, 1000, kOverload, -2.25, 997.75, kNotValid));
  EXPECT_EQ(unit.gain, 3);
}

TEST_F(Recorded, GainAndPedestalFilesReplaceThePanelsOfTheirOwnImage) {
  create().add(kFramesPath, H5T_STD_U16LE, {2, 1, 3}, {10, 20, 30, 10, 20, 30});
  add_panel(3, 1).gain = 5;
  panels[0].pedestal = 5;
  images.push_back({images[0].file, 1});
  images[0].pixel_files = {pickled("a.mask", {{1, 1, 0}}), pickled("gain", {{2, 8, 0}}),
                           pickled("dark", {{0.5, 22, 0}})};
  EXPECT_THAT(values(), ElementsAre(4.75, -0.25, kNotValid, 1, 3, 5));
  EXPECT_EQ(unit.gain, 1);
  EXPECT_THAT(values(7), ElementsAre(9.5, -2, kNotValid, 5, 15, 25));
}

TEST_F(Recorded, AFileThatDoesNotFitIsRefused) {
  create().add(kFramesPath, H5T_STD_U16LE, {1, 2}, {10, 20});
  add_panel(2, 1);
  expt::PixelFiles& files = images[0].pixel_files;
  files = {space.path("gone.mask"), {}, {}};
  EXPECT_THAT(refusal(), names("gone.mask", "does not exist"));
  files = {pickled("a.mask", {{1, 1}, {1, 1}}), {}, {}};
  EXPECT_THAT(refusal(), names("a.mask", "has 2 array(s)"));
  files = {pickled("numbers", {{1, 1}}), {}, {}};
  EXPECT_THAT(refusal(), names("numbers", "must hold flex.bool"));
  files = {{}, pickled("flat", {{1, 0}}), {}};
  EXPECT_THAT(refusal(), names("flat", "a gain must be above 0"));
  files = {{}, {}, pickled("dark", {{1, 1, 1}})};
  EXPECT_THAT(refusal(), names("dark", "has 3 x 1 pixels"));
}

TEST_F(Recorded, RealsThatAreNotFiniteAreMasked) {
  add_panel(7, 1).trusted_range = {-0.5, 9.5};
  for (const hid_t type : {H5T_IEEE_F32LE, H5T_IEEE_F64BE}) {
    create().add(kFramesPath, type, {1, 7}, {NAN, INFINITY, -INFINITY, -0.0, -0.25, 9.75, -0.75});
    EXPECT_THAT(values(),
                ElementsAre(kNotValid, kNotValid, kNotValid, 0, -0.25, kOverload, kNotValid));
  }
}

TEST_F(Recorded, StepsSuitTheBrightestPixelOfAnyFrame) {
  add_panel(1, 1).trusted_range = {0, 1e12};
  images.push_back({images[0].file, 1});
  for (const double brightest : {1e-3, 3.0, 1e6}) {
    create().add(kFramesPath, H5T_IEEE_F64LE, {2, 1, 1}, {0, brightest});
    EXPECT_NEAR(values()[1], brightest, 2e-6 * brightest);
    EXPECT_LT(brightest * unit.steps, 1 << 24);
  }
  create().add(kFramesPath, H5T_IEEE_F64LE, {2, 1, 1}, {1e8, 1e9});
  EXPECT_THAT(values(), ElementsAre(1e8, kOverload));
}

// Rounding to the nearest step would give 0.125.
TEST_F(Recorded, TheCoarsestStepsKeepTheMeanOfFaintPixels) {
  constexpr std::uint32_t kCount = 1001;
  add_panel(kCount, 1).trusted_range = {0, 1e9};
  Values stored(kCount, 0.1);
  stored[0] = 1e7;
  create().add(kFramesPath, H5T_IEEE_F32LE, {1, kCount}, stored);
  const Values found = values();
  EXPECT_EQ(unit.steps, 16);
  EXPECT_NEAR(std::reduce(found.begin() + 1, found.end()) / (kCount - 1), 0.1, 5e-4);
}

TEST_F(Recorded, RealsMayNotFollowIntegers) {
  add_panel(1, 1);
  create().add(kFramesPath, H5T_STD_I32LE, {1, 1}, {1});
  images.push_back({space.path("later.h5")});
  Hdf5Writer(images[1].file).add(kFramesPath, H5T_IEEE_F32LE, {1, 1}, {0.5});
  EXPECT_THAT(refusal(), names("later.h5", "floating-point"));
}

TEST_F(Recorded, ModulesAreMatchedToPanelsByName) {
  {
    Hdf5Writer file = create();
    file.add(kFramesPath, H5T_STD_I32LE, {1, 1, 5}, {1, 2, 3, 4, 5});
    file.add("/entry/instrument/detector/pixel_mask", H5T_STD_I32LE, {1, 5}, {0, 0, 0, 0, 1});
    file.add_module("/entry/instrument/detector/m10", {0, 3}, {1, 2});
    file.add_module("/entry/instrument/detector/m2", {0, 1}, {1, 1});
  }
  add_panel(1, 1).name = "/entry/instrument/detector/m2";
  add_panel(2, 1).name = "m10";
  EXPECT_THAT(values(), ElementsAre(2, 4, kNotValid));
  panels[1].name = "m3";
  EXPECT_THAT(refusal(), names("own.h5", "no module for the panel 'm3'"));
  panels[0].name.clear();
  EXPECT_THAT(refusal(), names("own.h5", "m10 has not the image_size"));
  std::swap(panels[0], panels[1]);
  EXPECT_THAT(values(), ElementsAre(4, kNotValid, 2));
}

TEST_F(Recorded, ALoneModuleMayBeAPartOfTheFrameOrHaveItsSizesSwapped) {
  const auto write = [&](const Values& origin, const Values& size) {
    Hdf5Writer file = create();
    file.add(kFramesPath, H5T_STD_I32LE, {1, 3}, {1, 2, 3});
    file.add_module("/entry/instrument/detector/module", origin, size);
  };
  add_panel(2, 1);
  write({0, 1}, {1, 2});
  EXPECT_THAT(values(), ElementsAre(2, 3));
  panels[0].fast_count = 3;
  write({0, 0}, {3, 1});
  EXPECT_THAT(values(), ElementsAre(1, 2, 3));
}

TEST_F(Recorded, TilesMayLeaveAnEvenMargin) {
  create().add(kFramesPath, H5T_STD_I32LE, {1, 5}, {1, 2, 3, 4, 5});
  add_panel(1, 1).stored_at = {1, 0};
  add_panel(1, 1).stored_at = {3, 0};
  EXPECT_THAT(values(), ElementsAre(2, 4));
  panels[1].stored_at = {2, 0};
  EXPECT_THAT(refusal(), names("own.h5", "its size is 5 x 1"));
}

TEST_F(Recorded, ATimepixLosesItsCross) {
  add_panel(516, 516);
  const auto valid_at = [&](const char* beamline) {
    const std::vector<std::uint16_t> ones(516 * 516, 1);
    space.write("own.h5", encode_smv({516, 516, {{"BEAMLINE", beamline}}, ones}));
    return values();
  };
  const Values crossed = valid_at("TimePix_SU");
  EXPECT_EQ(std::count(crossed.begin(), crossed.end(), 1), 510 * 510);
  EXPECT_EQ(crossed[254] + crossed[261], 2);
  EXPECT_THAT(valid_at("other"), testing::Each(1));
}

}  // namespace
}  // namespace braggbench::test
