// SMV, PGM, float and NeXus images, and files that appear whole or not at all.
#include <numeric>

#include "experiment/nanobragg/float_image.hpp"
#include "experiment/nanobragg/integer_images.hpp"
#include "experiment/nanobragg/nexus.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/images/smv.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::vector<double> ramp(const Detector& detector) {
  std::vector<double> photons(detector.pixel_count());
  std::iota(photons.begin(), photons.end(), 0.25);
  return photons;
}

std::string smv_of_ramp(const std::string& flags) {
  const Exposure exposure = exposure_with(flags);
  return IntegerImages(recipe_with(flags).flags, exposure.facts, exposure.detector,
                       ramp(exposure.detector))
      .smv();
}

TEST(Smv, PixelsAreScaledOffsetRoundedAndClipped) {
  const SmvImage image =
      read_smv({"", smv_of_ramp("-detpixels_s 1 -roi 1 5 0 0 -scale 15001 -adc 10.5")});
  EXPECT_THAT(image.pixels, ElementsAre(0, 18762, 33763, 48764, 63765, 65535));
  EXPECT_EQ(read_smv({"", smv_of_ramp("")}).pixels.back(), 55040);
}

TEST(Smv, TheHeaderGivesTheCentreInEveryConvention) {
  const SmvHeader header = read_smv({"", smv_of_ramp("-Xbeam 1 -Ybeam 3")}).header;
  EXPECT_THAT(header, testing::IsSupersetOf(
                          {Pair("BEAM_CENTER_X", "1"), Pair("MOSFLM_CENTER_Y", "3"),
                           Pair("DENZO_X_BEAM", "1.05"), Pair("ADXV_CENTER_Y", "-0.65"),
                           Pair("XDS_ORGX", "31"), Pair("DIALS_ORIGIN", "-3.05,1.05,-100")}));
}

TEST(Smv, TheHeaderTakesASecondBlockOnlyIfItMust) {
  const std::string tilted =
      "-detector_rotx 3.333333 -twotheta -11.11111 -energy 7777 -Xbeam 11.11111 -Ybeam 33.33333 ";
  EXPECT_THAT(read_smv({"", smv_of_ramp(tilted)}).header, Contains(Pair("HEADER_BYTES", "512")));
  const SmvImage wordy = read_smv(
      {"",
       smv_of_ramp(
           tilted +
           "-Xbeam -11.11111 -Ybeam -33.33333 -phi -11.11111 -osc 0.1111111 -pixel 0.0791111")});
  EXPECT_THAT(wordy.header, Contains(Pair("HEADER_BYTES", "1024")));
  EXPECT_EQ(wordy.pixels.back(), 55040);
}

TEST(Smv, BigEndianPixelsAreSwapped) {
  std::string bytes = "{\nHEADER_BYTES=512;\nBYTE_ORDER=big_endian;\nSIZE1=1;\nSIZE2=1;\n}";
  bytes.resize(512);
  EXPECT_THAT(read_smv({"", bytes + "\x01\x02"}).pixels, ElementsAre(258));
  EXPECT_THAT(refusal_of([&] { read_smv({"m.img", bytes}); }), HasSubstr("m.img is cut short"));
}

TEST(Smv, AHeaderPresetsFlagsAndAMaskCountsYFromTheOtherSide) {
  const Workspace space;
  space.write(
      "m.img",
      encode_smv(
          {2, 1, {{"PIXEL_SIZE", "4"}, {"BEAM_CENTER_Y", "1"}, {"WAVELENGTH", "2"}}, {0, 9}}));
  const std::string file = " " + space.path("m.img").string() + " -detpixels_f 2 -detpixels_s 1";
  const Exposure masked = exposure_with("-mask" + file);
  EXPECT_THAT(masked.detector.mask, ElementsAre(0, 1));
  EXPECT_EQ(masked.facts.wavelength_A, 2);
  EXPECT_DOUBLE_EQ(masked.facts.beam_centre_m[1], 3e-3);
  EXPECT_DOUBLE_EQ(exposure_with("-img" + file).facts.beam_centre_m[1], 1e-3);
  EXPECT_EQ(exposure_with("-lambda 3 -img" + file).facts.wavelength_A, 3);
  EXPECT_THAT(refusal_of([&] { exposure_with("-mask" + file + " -detpixels 5"); }),
              HasSubstr("has 2 x 1 pixels"));
}

TEST(Pgm, PixelsAreScaledRoundedDownAndClipped) {
  const std::string flags = "-detpixels_f 3 -detpixels_s 1 -pgmscale 150";
  const Exposure exposure = exposure_with(flags);
  EXPECT_EQ(IntegerImages(recipe_with(flags).flags, exposure.facts, exposure.detector,
                          ramp(exposure.detector))
                .pgm(),
            "P5\n3 1\n# pixels scaled by 150\n255\n\x25\xBB\xFF");
}

TEST(FloatImage, IsReadBackIfItsLengthFits) {
  const Workspace space;
  const Detector detector = exposure_with("").detector;
  space.write("image.bin", encode_float_image(ramp(detector)));
  EXPECT_EQ(read_stored_image(space.path("image.bin"), detector).values, ramp(detector));
  const Detector other = exposure_with("-detpixels 5").detector;
  EXPECT_THAT(refusal_of([&] { read_stored_image(space.path("image.bin"), other); }),
              HasSubstr("has 96 bytes"));
}

TEST(Nexus, UnlikePanelsAreReadBackInDoublePrecision) {
  Exposure exposure = exposure_with("");
  exposure.detector.add_panel(exposure_with("-detpixels 9").detector.panels.front());
  std::vector<double> photons = ramp(exposure.detector);
  photons.back() = 1.0 / 3;
  const Workspace space;
  space.write("image.h5", encode_nexus(exposure.facts, exposure.detector, photons));
  const StoredImage image = read_stored_image(space.path("image.h5"), exposure.detector);
  EXPECT_EQ(image.values, photons);
  EXPECT_FALSE(image.is_float32);
}

// DIALS cannot open a file with a thickness of 0.
TEST(Nexus, AThinSensorHasATinyThickness) {
  const Exposure exposure = exposure_with("");
  const Workspace space;
  space.write("image.h5", encode_nexus(exposure.facts, exposure.detector, ramp(exposure.detector)));
  const hdf5::Reader file(space.path("image.h5"));
  EXPECT_THAT(file.read({"/entry/instrument/detector/sensor_thickness", {}, false}),
              ElementsAre(testing::DoubleEq(1e-6)));
}

TEST(Nexus, ANewerFormatIsRefused) {
  const std::int32_t newer = kNexusFormatVersion + 1;
  const hdf5::MemoryFile file;
  file.set(kNexusVersionAttribute, &newer, {});
  const Workspace space;
  space.write("image.h5", file.bytes());
  EXPECT_THAT(
      refusal_of([&] { read_stored_image(space.path("image.h5"), exposure_with("").detector); }),
      HasSubstr("has format 2"));
}

TEST(OutputFiles, OneFailureLeavesAllAsTheyWere) {
  const Workspace space;
  space.write("old", "before");
  const std::string refusal = refusal_of([&] {
    OutputFiles files;
    files.add(space.path("old"), "after");
    files.add(space.path("new"), "after");
    files.add(space.path("absent/third"), "after");
    files.commit();
  });
  EXPECT_THAT(refusal, HasSubstr("absent/third"));
  EXPECT_THAT(space.file_names(), ElementsAre("old"));
  EXPECT_EQ(space.read("old"), "before");
}

TEST(OutputFiles, ALinkStaysALink) {
  const Workspace space;
  space.write("target", "before");
  space.link("link", space.path("target"));
  space.write("link", "after");
  EXPECT_TRUE(std::filesystem::is_symlink(space.path("link")));
  EXPECT_EQ(space.read("target"), "after");
}

}  // namespace
}  // namespace braggbench::test
