// The same photons give the same results, however the detector stores them.
#include <gmock/gmock.h>

#include "formats/hdf5/hdf5_fields.hpp"
#include "tests/app/drawn_experiment.hpp"
#include "tests/fuzz/pickles.hpp"

namespace braggbench::test {
namespace {

class PixelUnits : public DrawnExperiment {
 protected:
  struct Results {
    NamedRows reflections;
    NamedRows spots;
    std::vector<double> counts;
    std::vector<double> transform;
  };

  // A still whose background is uneven, so that it has a variance.
  void SetUp() override {
    draw_still(1);
    std::uint32_t state = 1;
    for (std::uint16_t& pixel : frames[0].pixels) {
      state = state * 1664525 + 1013904223;
      pixel += state >> 29U;
    }
    write_frames();
    plain = results(1);
  }

  // `unit` is the value of a photon.
  [[nodiscard]] Results results(double unit) const {
    Results found;
    found.reflections = table(fmt::format("--spots s.tsv --threshold {}", 200 * unit));
    found.spots = read_named_rows(workspace.path("s.tsv"));
    EXPECT_EQ(workspace.run("map a.expt --out m.h5 --grid 6,6,6").status, 0);
    const hdf5::FieldReader file(hdf5::open_file(workspace.path("m.h5")));
    found.counts = file.any_numbers("entry/reciprocal_map/counts").values;
    found.transform = file.any_numbers("entry/transform/real").values;
    return found;
  }

  static void expect_scaled(const NamedRows& found, const NamedRows& expected, const char* column,
                            double scale) {
    ASSERT_EQ(found.size(), expected.size());
    ASSERT_GT(found.size(), 5);
    for (std::size_t n = 0; n < found.size(); ++n) {
      const double value = expected[n][column];
      ASSERT_THAT(found[n][column] / scale,
                  testing::NanSensitiveDoubleNear(
                      value, std::isnan(value) ? 0 : 0.05 + 1e-4 * std::abs(value)))
          << column;
    }
  }

  void expect_plain_times(double unit) const {
    const Results found = results(unit);
    expect_scaled(found.reflections, plain.reflections, "intensity", unit);
    expect_scaled(found.reflections, plain.reflections, "variance", unit * unit);
    expect_scaled(found.reflections, plain.reflections, "background", unit);
    expect_scaled(found.spots, plain.spots, "counts", unit);
    for (std::size_t n = 0; n < plain.counts.size(); ++n) {
      ASSERT_NEAR(found.counts.at(n) / unit, plain.counts[n], 0.05);
      ASSERT_NEAR(found.transform.at(n) / unit, plain.transform.at(n), 0.01);
    }
  }

  Results plain;
};

TEST_F(PixelUnits, GainAndPedestalFilesGivePhotons) {
  FlexArray gains{FlexArray::Type::real, kHeight, kWidth, {}};
  FlexArray pedestals = gains;
  for (std::uint32_t element = 0; element < kWidth * kHeight; ++element) {
    gains.values.push_back(1 + element % 7);
    pedestals.values.push_back(element % 101);
    frames[0].pixels[element] = frames[0].pixels[element] * (1 + element % 7) + element % 101;
  }
  write_frames();
  workspace.write("gain.pickle", pickle_of({gains}));
  workspace.write("dark.pickle", pickle_of({pedestals}));
  list["imageset"][0].update({{"gain", "gain.pickle"}, {"pedestal", "dark.pickle"}});
  expect_plain_times(1);
}

TEST_F(PixelUnits, RealsKeepTheDetectorsUnit) {
  constexpr double kGain = 0.0137;
  std::vector<double> reals;
  for (const std::uint16_t photons : frames[0].pixels) reals.push_back(kGain * photons + 0.3);
  const hdf5::MemoryFile file;
  file.add_group("entry").add_group("data").add("data", reals.data(), {1, kHeight, kWidth});
  workspace.write("reals.h5", file.bytes());
  list["imageset"][0]["images"] = {"reals.h5"};
  panel().update({{"gain", kGain}, {"pedestal", 0.3}});
  expect_plain_times(kGain);
}

}  // namespace
}  // namespace braggbench::test
