#include "experiment/dials/distortion_tiles.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <Eigen/Geometry>

#include "support/limits.hpp"

namespace braggbench::expt {
namespace {

constexpr double kNegligiblePx = 1e-3;
constexpr double kMostTileErrorPx = 0.5;

template <class Visit>
void for_each_offset(const Panel& panel, Rectangle pixels, Visit visit) {
  for (std::size_t y = pixels.y0; y < pixels.y1; ++y) {
    for (std::size_t x = pixels.x0; x < pixels.x1; ++x)
      visit(x - pixels.x0, y - pixels.y0, panel.distortion->offsets_px[y * panel.fast_count + x]);
  }
}

ShiftedTile tile_of(const Detector& detector, std::uint32_t number, Rectangle pixels) {
  const Panel& panel = detector.panels()[number];
  if (!panel.distortion) return {number, pixels};
  Eigen::AlignedBox2d range;
  for_each_offset(panel, pixels, [&](auto, auto, const Vector2d& offset) { range.extend(offset); });
  return {number, pixels, range.center(), range.sizes().maxCoeff() / 2};
}

struct TileCut {
  std::uint32_t lines_before = 0;
  double gain = -1;  // the fall in the sum of squared errors
};

// Given the sums of the offsets on each line of a tile. It is in the middle half, so that the
// pieces shrink quickly, and there it finds any step between modules.
TileCut best_cut(const Eigen::Matrix2Xd& sums, std::uint32_t pixels_in_line) {
  const auto lines = static_cast<std::uint32_t>(sums.cols());
  const Vector2d mean = sums.rowwise().mean();
  Vector2d excess = Vector2d::Zero();
  TileCut best;
  for (std::uint32_t before = 1; before < lines; ++before) {
    excess += sums.col(before - 1) - mean;
    const double gain =
        excess.squaredNorm() * lines / (1.0 * before * (lines - before) * pixels_in_line);
    if (4 * before >= lines && 4 * before <= 3 * lines && gain > best.gain) best = {before, gain};
  }
  return best;
}

std::pair<Rectangle, Rectangle> cut_in_two(const Panel& panel, Rectangle pixels) {
  const std::uint32_t width = pixels.x1 - pixels.x0;
  const std::uint32_t height = pixels.y1 - pixels.y0;
  Eigen::Matrix2Xd columns = Eigen::Matrix2Xd::Zero(2, width);
  Eigen::Matrix2Xd rows = Eigen::Matrix2Xd::Zero(2, height);
  for_each_offset(panel, pixels, [&](std::size_t x, std::size_t y, const Vector2d& offset) {
    columns.col(x) += offset;
    rows.col(y) += offset;
  });
  const TileCut across_x = best_cut(columns, height);
  const TileCut across_y = best_cut(rows, width);
  std::pair pieces{pixels, pixels};
  if (across_x.gain > across_y.gain) {
    pieces.first.x1 = pieces.second.x0 = pixels.x0 + across_x.lines_before;
  } else {
    pieces.first.y1 = pieces.second.y0 = pixels.y0 + across_y.lines_before;
  }
  return pieces;
}

}  // namespace

std::vector<ShiftedTile> cut_into_tiles(const Detector& detector) {
  const auto is_better = [](const ShiftedTile& a, const ShiftedTile& b) {
    return a.error_px < b.error_px;
  };
  std::vector<ShiftedTile> heap;
  const auto add = [&](std::uint32_t panel, Rectangle pixels) {
    heap.push_back(tile_of(detector, panel, pixels));
    std::push_heap(heap.begin(), heap.end(), is_better);
  };
  for (std::uint32_t number = 0; number < detector.panels().size(); ++number) {
    const Panel& panel = detector.panels()[number];
    add(number, {0, 0, panel.fast_count, panel.slow_count});
  }
  while (heap.front().error_px > kNegligiblePx && std::ssize(heap) < limits::kPanels) {
    const ShiftedTile worst = heap.front();
    std::pop_heap(heap.begin(), heap.end(), is_better);
    heap.pop_back();
    const auto [first, second] = cut_in_two(detector.panels()[worst.panel], worst.pixels);
    add(worst.panel, first);
    add(worst.panel, second);
  }
  if (heap.front().error_px > kMostTileErrorPx) {
    reject("the dx and dy maps are too rough to map: {} regular tiles miss them by {:.2g} pixels",
           heap.size(), heap.front().error_px);
  }
  std::sort(heap.begin(), heap.end(), [](const ShiftedTile& a, const ShiftedTile& b) {
    return std::tie(a.panel, a.pixels.y0, a.pixels.x0) <
           std::tie(b.panel, b.pixels.y0, b.pixels.x0);
  });
  return heap;
}

FrameLayout tiled_layout(const FrameLayout& layout, const std::vector<ShiftedTile>& tiles) {
  FrameLayout tiled = layout;
  tiled.panels.clear();
  for (const ShiftedTile& tile : tiles) {
    bb_frame_panel panel = layout.panels[tile.panel];
    const Vector2d corner_px = Vector2d(tile.pixels.x0, tile.pixels.y0) - tile.offset_px;
    store(Vector3d(panel.origin_mm) + corner_px.x() * Vector3d(panel.fast_step_mm) +
              corner_px.y() * Vector3d(panel.slow_step_mm),
          panel.origin_mm);
    panel.first_pixel = tiled.panels.empty() ? 0 : tiled.pixel_count();
    panel.fast_count = tile.pixels.x1 - tile.pixels.x0;
    panel.slow_count = tile.pixels.y1 - tile.pixels.y0;
    tiled.panels.push_back(panel);
  }
  return tiled;
}

FrameReader tiled_reader(const FrameLayout& layout, FrameReader reader,
                         std::vector<ShiftedTile> tiles) {
  if (tiles.size() == layout.panels.size()) return reader;
  return [panels = layout.panels, read = std::move(reader), all = std::move(tiles)](
             std::uint32_t frame, std::span<std::int32_t> pixels) {
    std::vector<std::int32_t> by_panel(pixels.size());
    read(frame, by_panel);
    auto next = pixels.begin();
    for (const auto& [number, place, offset_px, error_px] : all) {
      const bb_frame_panel& panel = panels[number];
      for (std::size_t y = place.y0; y < place.y1; ++y) {
        next = std::copy_n(by_panel.begin() + panel.first_pixel + y * panel.fast_count + place.x0,
                           place.x1 - place.x0, next);
      }
    }
  };
}

}  // namespace braggbench::expt
