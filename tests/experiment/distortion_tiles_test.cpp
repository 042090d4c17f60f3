#include "experiment/dials/distortion_tiles.hpp"

#include <functional>
#include <numeric>

#include <gmock/gmock.h>

namespace braggbench::expt {
namespace {

Detector distorted_detector(std::uint32_t side, const std::function<Vector2d(int, int)>& offset) {
  Distortion distortion{side, side, {}};
  for (std::uint32_t n = 0; n < side * side; ++n)
    distortion.offsets_px.push_back(offset(n % side, n / side));
  Panel panel;
  panel.origin_mm = {-20, 30, -100};
  panel.fast = Vector3d::UnitX();
  panel.slow = -Vector3d::UnitY();
  panel.pixel_mm = {0.1, 0.2};
  panel.fast_count = panel.slow_count = side;
  panel.distortion = std::make_shared<Distortion>(distortion);
  return Detector({panel});
}

// Each pixel holds its own number, and is looked for in the tiles.
double largest_miss_px(const Detector& detector) {
  const Panel& whole = detector.panels().front();
  const std::uint32_t side = whole.fast_count;
  const FrameLayout layout{{{{-20, 30, -100}, {0.1, 0, 0}, {0, -0.2, 0}, 0, side, side, 0, 1}}};
  const std::vector<ShiftedTile> tiles = cut_into_tiles(detector);
  std::vector<std::int32_t> pixels(layout.pixel_count());
  const auto number_pixels = [](std::uint32_t, std::span<std::int32_t> to) {
    std::iota(to.begin(), to.end(), 0);
  };
  tiled_reader(layout, number_pixels, tiles)(0, pixels);
  double miss_px = 0;
  for (const bb_frame_panel& tile : tiled_layout(layout, tiles).panels) {
    for (std::uint32_t n = 0; n < tile.fast_count * tile.slow_count; ++n) {
      const std::uint32_t row = n / tile.fast_count;
      const Vector3d place_mm = Vector3d(tile.origin_mm) +
                                (n % tile.fast_count + 0.5) * Vector3d(tile.fast_step_mm) +
                                (row + 0.5) * Vector3d(tile.slow_step_mm);
      const std::uint32_t source = pixels.at(tile.first_pixel + n);
      const std::uint32_t source_row = source / side;
      const Vector3d ray = whole.ray_to({source % side + 0.5, source_row + 0.5});
      const Vector2d miss_mm = (place_mm + 100 * ray / ray.z()).head<2>();
      miss_px = std::max(miss_px, miss_mm.cwiseQuotient(whole.pixel_mm).cwiseAbs().maxCoeff());
    }
  }
  std::sort(pixels.begin(), pixels.end());
  EXPECT_EQ(std::adjacent_find(pixels.begin(), pixels.end()), pixels.end());
  return miss_px;
}

TEST(DistortionTiles, ShiftedModulesTakeFewTilesAndAreExact) {
  const Detector detector = distorted_detector(600, [](int x, int y) {
    const Eigen::Vector2i module(x / 171, y / 95);
    return Vector2d(0.3 * module.x() - 0.1 * module.y(), 0.2 * module.prod());
  });
  EXPECT_LT(cut_into_tiles(detector).size(), 200U);
  EXPECT_LT(largest_miss_px(detector), 1e-9);
}

TEST(DistortionTiles, ASmoothDistortionIsFollowedClosely) {
  EXPECT_LT(largest_miss_px(distorted_detector(
                600, [](int x, int y) { return Vector2d(0.02 * x, 3 * std::sin(y / 200.0)); })),
            0.025);
}

TEST(DistortionTiles, ARoughOneIsExactOrRefused) {
  const auto rough = [](int x, int y) { return Vector2d((x + y) % 2 * 3, (x * 7 + y * y) % 3); };
  EXPECT_LT(largest_miss_px(distorted_detector(200, rough)), 1e-9);
  EXPECT_THAT([&] { cut_into_tiles(distorted_detector(400, rough)); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("too rough")));
}

}  // namespace
}  // namespace braggbench::expt
