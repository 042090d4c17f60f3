// `map`, on frames that were drawn from a known lattice.
#include <algorithm>
#include <numeric>

#include <gmock/gmock.h>
#include <png.h>

#include "formats/hdf5/hdf5_fields.hpp"
#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class MapCommand : public DrawnExperiment {
 protected:
  [[nodiscard]] Outcome map(const std::string& options) const {
    workspace.write("a.expt", list.dump());
    return workspace.run("map a.expt " + options);
  }

  [[nodiscard]] std::vector<double> stored(const std::string& path) const {
    const hdf5::FieldReader file(hdf5::open_file(workspace.path("m.h5")));
    return file.any_numbers("entry/" + path).values;
  }

  // The share of the counts above the background that lie in voxels on the lattice's nodes.
  [[nodiscard]] double share_on_nodes() const {
    const std::vector<double> counts = stored("reciprocal_map/counts");
    const std::vector<double> hits = stored("reciprocal_map/hits");
    const std::vector<double> ks = stored("reciprocal_map/k");
    const std::vector<double> ls = stored("reciprocal_map/l");
    double on_nodes = 0;
    double all = 0;
    std::size_t voxel = 0;
    for (const double h : stored("reciprocal_map/h")) {
      for (const double k : ks) {
        for (const double l : ls) {
          const double signal = counts.at(voxel) - kBackground * hits.at(voxel);
          all += signal;
          if (h == std::round(h) && k == std::round(k) && l == std::round(l)) on_nodes += signal;
          ++voxel;
        }
      }
    }
    return on_nodes / all;
  }
};

TEST_F(MapCommand, PutsEveryPixelOfASweepInItsGridAndEverySpotOnANode) {
  draw_sweep();
  list.erase("profile");  // as after indexing
  list["experiment"][0].erase("profile");
  const Outcome outcome = map("--out m.h5 --port openmp");
  ASSERT_EQ(outcome.status, 0) << outcome;
  const std::vector<double> hits = stored("reciprocal_map/hits");
  EXPECT_EQ(std::reduce(hits.begin(), hits.end()), kFrames * kWidth * kHeight);
  EXPECT_THAT(outcome.err, HasSubstr("768000 of 768000 pixels"));
  EXPECT_EQ(share_on_nodes(), 1);
  EXPECT_THAT(stored("sample/unit_cell_abc"),
              testing::Pointwise(testing::DoubleNear(1e-12), {11.0, 12.0, 13.0}));
}

TEST_F(MapCommand, WritesTheTransformOfItsMeansWithTheOriginInTheMiddle) {
  draw_still(1);
  for (std::uint32_t element = 0; element < kWidth * kHeight; ++element)
    frames[0].pixels[element] = element % kWidth;  // the beam is between columns 95 and 96
  write_frames();
  ASSERT_EQ(map("--out m.h5 --grid 6,5,4 --voxels-per-index 2 --port openmp").status, 0);
  EXPECT_THAT(stored("reciprocal_map/k"), testing::ElementsAre(-1, -0.5, 0, 0.5, 1));
  EXPECT_THAT(stored("transform/z"), testing::ElementsAre(-1, -0.5, 0, 0.5));
  const std::vector<double> means = stored("reciprocal_map/mean");
  const std::vector<double> ls = stored("reciprocal_map/l");
  ASSERT_EQ(means.size(), 6U * 5 * 4);
  constexpr std::size_t kOrigin = (3 * 5 + 2) * 4 + 2;
  EXPECT_NEAR(means[kOrigin], 95.5, 0.1);
  std::complex<double> at_minus_half_c;
  for (std::size_t voxel = 0; voxel < means.size(); ++voxel)
    at_minus_half_c += means[voxel] * std::polar(1.0, std::numbers::pi * ls[voxel % 4]);
  EXPECT_NEAR(stored("transform/real").at(kOrigin), std::reduce(means.begin(), means.end()), 1e-9);
  EXPECT_NEAR(stored("transform/real").at(kOrigin - 1), at_minus_half_c.real(), 1e-9);
  EXPECT_NEAR(stored("transform/imaginary").at(kOrigin - 1), at_minus_half_c.imag(), 1e-9);
  EXPECT_GT(std::abs(at_minus_half_c.imag()), 1);
}

TEST_F(MapCommand, MapsTheLatticeThatIsChosen) {
  draw_still(1);
  list["experiment"][1] = list["experiment"][0];
  list["experiment"][0]["crystal"] = 1;
  list["crystal"][1] = crystal_of(cell_A(1));
  EXPECT_THAT(map("--out m.h5 --grid 48,48,48").err, HasSubstr("only the first of 2 lattices"));
  EXPECT_LT(share_on_nodes(), 0.2);
  ASSERT_EQ(map("--out m.h5 --grid 48,48,48 --lattice 1").status, 0);
  EXPECT_EQ(share_on_nodes(), 1);
}

TEST_F(MapCommand, DrawsSixSlices) {
  draw_still(1);
  ASSERT_EQ(map("--out s.png --grid 32,32,16").status, 0);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_NE(png_image_begin_read_from_file(&image, workspace.path("s.png").c_str()), 0);
  image.format = PNG_FORMAT_GRAY;
  std::vector<std::uint8_t> greys(PNG_IMAGE_SIZE(image));
  ASSERT_NE(png_image_finish_read(&image, nullptr, greys.data(), 0, nullptr), 0);
  const std::uint32_t tile = image.height / 2;
  ASSERT_EQ(image.width, 3 * tile);
  // The origin is just above and right of a tile's middle: background in the map, and the
  // transform's highest peak.
  for (std::uint32_t column = 0; column < 3; ++column) {
    const std::uint32_t origin = (tile / 2 - 1) * image.width + column * tile + tile / 2;
    EXPECT_EQ(greys[origin], 255);
    EXPECT_EQ(greys[origin + tile * image.width], 0);
  }
}

TEST_F(MapCommand, RefusesBadInputAndWritesNothing) {
  draw_sweep();
  const auto expect_refusal = [&](const std::string& options, const std::string& cause) {
    const Outcome outcome = map("--out m.h5 " + options);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(workspace.path("m.h5")));
  };
  expect_refusal("--grid 8,8", "--grid");
  expect_refusal("--grid 8,1,8", "--grid");
  expect_refusal("--grid 2048,2048,2048", "voxels in the grid");
  expect_refusal("--voxels-per-index 0", "--voxels-per-index");
  expect_refusal("--lattice 1", "no such experiment");
  std::filesystem::create_symlink("f_002.img", workspace.path("frame.png"));
  expect_refusal("--out frame.png", "would overwrite an input");
  workspace.write("f_020.img", workspace.read("f_020.img").substr(0, 2000));
  expect_refusal("--grid 8,8,8", "f_020.img");
  std::filesystem::remove(workspace.path("f_003.img"));
  expect_refusal("", "f_003.img, which does not exist");
}

TEST_F(MapCommand, LeavesTheTransformToTheCpuIfAPortDeclinesIt) {
  draw_still(1);
  ASSERT_EQ(map("--out m.h5 --grid 8,8,8 --port openmp").status, 0);
  const std::vector<double> expected = stored("transform/real");
  std::filesystem::remove(workspace.path("m.h5"));
  const Outcome outcome = map("--out m.h5 --grid 8,8,8 --port " + std::string(PORT_WITHOUT_FFT));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, testing::ContainsRegex("openmp made the transform.*it has no library"));
  EXPECT_EQ(stored("transform/real"), expected);
}

}  // namespace
}  // namespace braggbench::test
