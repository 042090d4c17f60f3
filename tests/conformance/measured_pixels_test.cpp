// DIALS's answers for crops of measured frames: the threshold, and sums over shoeboxes.
#include <gmock/gmock.h>
#include <hdf5.h>

#include "api/solving.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "ports/common/algorithms/integration/background_plane.hpp"
#include "reference/summation.hpp"
#include "tests/conformance/on_port_with_data.hpp"

namespace braggbench::test {
namespace {

class GoldenFile {
 public:
  explicit GoldenFile(const std::string& name)
      : file_(H5Fopen((conformance_folder() / "integration" / name / (name + ".h5")).c_str(),
                      H5F_ACC_RDONLY, H5P_DEFAULT)) {}

  [[nodiscard]] std::vector<hsize_t> shape(const std::string& path) const {
    const hdf5::Handle space(H5Dget_space(dataset(path).id()));
    std::vector<hsize_t> sizes(H5Sget_simple_extent_ndims(space.id()));
    H5Sget_simple_extent_dims(space.id(), sizes.data(), nullptr);
    return sizes;
  }

  std::vector<double> operator[](const std::string& path) const {
    std::size_t count = 1;
    for (const hsize_t size : shape(path)) count *= size;
    std::vector<double> values(count);
    EXPECT_GE(H5Dread(dataset(path).id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                      values.data()),
              0);
    return values;
  }

  [[nodiscard]] double attribute(const std::string& group, const char* name) const {
    const hdf5::Handle found(
        H5Aopen_by_name(file_.id(), group.c_str(), name, H5P_DEFAULT, H5P_DEFAULT));
    double value = 0;
    EXPECT_GE(H5Aread(found.id(), H5T_NATIVE_DOUBLE, &value), 0);
    return value;
  }

 private:
  [[nodiscard]] hdf5::Handle dataset(const std::string& path) const {
    return hdf5::Handle(H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT));
  }

  hdf5::Handle file_;
};

class Dispersion : public OnPortWithGoldenData {
 protected:
  static Frames crop(const GoldenFile& file, const std::string& group) {
    const std::vector<double> image = file[group + "/image"];
    const std::vector<double> mask = file[group + "/mask"];
    std::vector<std::int32_t> pixels;
    pixels.reserve(image.size());
    for (std::size_t n = 0; n < image.size(); ++n)
      pixels.push_back(mask[n] == 0 ? BB_MASKED_PIXEL : static_cast<std::int32_t>(image[n]));
    const std::vector<hsize_t> shape = file.shape(group + "/image");
    const bb_frame_panel panel{{0, 0, 100},
                               {1, 0, 0},
                               {0, 1, 0},
                               0,
                               static_cast<std::uint32_t>(shape.at(1)),
                               static_cast<std::uint32_t>(shape.at(0)),
                               -(1 << 24),
                               INT32_MAX};
    return {FrameLayout{{panel}}, pixels};
  }
};

TEST_P(Dispersion, MarksTheSamePixelsAsDials) {
  const GoldenFile file("dispersion");
  const WorkingPort port(GetParam(), "spot_finding", {});
  for (const std::string group : {"pilatus_sparse", "pilatus_protein", "pilatus_protein_loose",
                                  "cspad_gain", "cspad_gain_loose"}) {
    const auto setting = [&](const char* name) { return file.attribute(group, name); };
    const SpotFinding problem{
        crop(file, group),
        {setting("gain"), setting("nsig_b"), setting("nsig_s"), setting("global_threshold"),
         static_cast<std::uint32_t>(setting("half_width")),
         static_cast<std::uint32_t>(setting("min_count"))}};
    const std::vector<double> expected = file[group + "/strong"];
    std::vector<double> found(expected.size());
    for (const bb_strong_pixel& pixel : find_spots(port, problem).pixels) ++found.at(pixel.element);
    EXPECT_THAT(expected, testing::Contains(1));
    EXPECT_TRUE(found == expected) << group;
  }
}

INSTANTIATE_TEST_SUITE_P(Ports, Dispersion,
                         testing::Values("reference", "openmp:baseline", "openmp:tuned",
                                         "cuda:baseline", "cuda:tuned"),
                         port_label);

struct Shoebox {
  reference::Samples signal;
  reference::Samples background;
};

std::vector<Shoebox> shoeboxes_in(const GoldenFile& file) {
  const std::vector<double> pixels = file["pixels"];
  const std::vector<double> mask = file["mask"];
  const std::vector<double> offsets = file["offset"];
  const std::vector<double> shapes = file["shape"];
  std::vector<Shoebox> boxes(shapes.size() / 2);
  for (std::size_t box = 0; box < boxes.size(); ++box) {
    const auto height = static_cast<int>(shapes[2 * box]);
    const auto width = static_cast<int>(shapes[2 * box + 1]);
    for (int n = 0; n < height * width; ++n) {
      const std::size_t element = static_cast<std::size_t>(offsets[box]) + n;
      const reference::Sample sample{{n / width - height / 2, n % width - width / 2},
                                     static_cast<std::int32_t>(pixels[element])};
      const auto bits = static_cast<unsigned>(mask[element]);
      if ((bits & 3U) == 3) boxes[box].background.push_back(sample);
      if ((bits & 5U) == 5) boxes[box].signal.push_back(sample);
    }
  }
  return boxes;
}

ports::Moments moments_of(const reference::Samples& samples) {
  ports::Moments moments{};
  for (const reference::Sample& sample : samples)
    moments.add(sample.offset.x, sample.offset.y, sample.value);
  return moments;
}

class Shoeboxes : public testing::Test {
 protected:
  void SetUp() override {
    if (conformance_folder().empty()) GTEST_SKIP() << kNoConformanceData;
  }

  // `solve` gives the intensity, B and Nb.
  template <class Solve>
  static void expect_group(const std::string& group, Solve solve) {
    const GoldenFile file("shoeboxes");
    const std::vector<Shoebox> boxes = shoeboxes_in(file);
    ASSERT_EQ(boxes.size(), 200);
    const std::array expected{file[group + "/intensity"], file[group + "/background_sum"],
                              file[group + "/n_bg"]};
    for (std::size_t box = 0; box < boxes.size(); ++box) {
      const std::array<double, 3> found = solve(boxes[box]);
      for (std::size_t part = 0; part < found.size(); ++part)
        EXPECT_NEAR(found[part], expected[part][box], 1e-9) << group << " " << box << " " << part;
    }
  }

  static std::array<double, 3> by_reference(const Shoebox& box) {
    const auto plane =
        reference::BackgroundPlane::through(box.background, reference::kFp64).value();
    return {plane.counts_above(box.signal).value, plane.sum_under(box.signal).value,
            static_cast<double>(box.background.size())};
  }

  static std::array<double, 3> over(const Shoebox& box, const ports::Plane& plane) {
    const ports::Moments signal = moments_of(box.signal);
    const ports::SignalSums sums{signal.n, signal.x, signal.y, signal.v};
    return {plane.counts_above(sums), plane.sum_under(sums), plane.pixels};
  }

  static std::array<double, 3> by_ports(const Shoebox& box) {
    return over(box, ports::Plane(moments_of(box.background)));
  }

  // DIALS's rule, which takes the noise from the plane's height. Ours measures it.
  static Shoebox without_outliers(Shoebox box) {
    const ports::Plane first(moments_of(box.background));
    std::erase_if(box.background, [&](const reference::Sample& sample) {
      return std::abs(sample.value - first.at(sample.offset.x, sample.offset.y)) >
             4 * std::sqrt(std::abs(first.a));
    });
    return box;
  }
};

TEST_F(Shoeboxes, MatchOverAPlane) {
  expect_group("plane", by_reference);
  expect_group("plane", by_ports);
}

TEST_F(Shoeboxes, MatchWithOutliersRejected) {
  expect_group("plane_reject",
               [](const Shoebox& box) { return by_reference(without_outliers(box)); });
  expect_group("plane_reject", [](const Shoebox& box) { return by_ports(without_outliers(box)); });
}

TEST_F(Shoeboxes, MatchOverALevelPlane) {
  expect_group("constant", [](const Shoebox& box) {
    const ports::Moments moments = moments_of(box.background);
    ports::Plane level(moments);
    level.a = static_cast<double>(moments.v) / static_cast<double>(moments.n);
    level.b = level.c = 0;
    return over(box, level);
  });
}

}  // namespace
}  // namespace braggbench::test
