#include "experiment/dials/shadows/tiles.hpp"

#include <algorithm>
#include <cmath>

namespace braggbench::shadows {
namespace {

constexpr int kAngleSteps = 8192;
constexpr int kAzimuthSteps = 256;

Vector3d middle_of_tile_mm(const bb_frame_panel& panel, int x, int y) {
  return Vector3d(panel.origin_mm) + kTileSide * ((x + 0.5) * Vector3d(panel.fast_step_mm) +
                                                  (y + 0.5) * Vector3d(panel.slow_step_mm));
}

// The change of 2 theta from one tile to the next, along a row and down a column.
Eigen::Vector2d slope_rad(const bb_frame_panel& panel, const Vector3d& place_mm,
                          const Vector3d& beam) {
  const double per_mm = 1 / place_mm.norm();
  const Vector3d ray = place_mm * per_mm;
  const Vector3d outwards = (ray * ray.dot(beam) - beam).normalized();
  return kTileSide * per_mm *
         Eigen::Vector2d(outwards.dot(Vector3d(panel.fast_step_mm)),
                         outwards.dot(Vector3d(panel.slow_step_mm)));
}

// Where the rings begin, if each is as wide as the tiles that lie there.
std::vector<double> cut_rings(std::span<const float> angles_rad,
                              std::span<const float> widths_rad) {
  const auto [lowest, highest] = std::minmax_element(angles_rad.begin(), angles_rad.end());
  const double step_rad = std::max(1e-9F, *highest - *lowest) / (kAngleSteps - 1);
  std::vector<float> widest_rad(kAngleSteps);
  for (std::size_t n = 0; n < angles_rad.size(); ++n) {
    float& widest = widest_rad.at(static_cast<std::size_t>((angles_rad[n] - *lowest) / step_rad));
    widest = std::max(widest, widths_rad[n]);
  }
  std::vector<double> starts_rad{*lowest};
  for (int step = 1; step < kAngleSteps; ++step) {
    const double angle_rad = *lowest + step * step_rad;
    if (widest_rad[step] > 0 && angle_rad >= starts_rad.back() + widest_rad[step])
      starts_rad.push_back(angle_rad);
  }
  return starts_rad;
}

std::ptrdiff_t rings_begun_at(std::span<const double> starts_rad, double angle_rad) {
  return std::upper_bound(starts_rad.begin(), starts_rad.end(), angle_rad) - starts_rad.begin();
}

// It grows with atan2(y, x), which costs far more.
int azimuth_step(double x, double y) {
  const double quarter = x / (std::abs(x) + std::abs(y) + 1e-30);
  return static_cast<int>((y < 0 ? 1 + quarter : 3 - quarter) / 4 * (kAzimuthSteps - 1));
}

// Of the valid pixels in each column, over the rows of one row of tiles.
struct ColumnSums {
  explicit ColumnSums(std::size_t width) : pixels(width), counts(width), squares(width) {}

  // The rows that a panel lacks are given as masked ones.
  void set(std::array<const std::int32_t*, kTileSide> rows, const bb_frame_panel& panel) {
    const std::size_t width = panel.fast_count;
    const std::int32_t least = panel.least_trusted;
    const std::int32_t most = panel.most_trusted;
    for (std::size_t x = 0; x < width; ++x) {
      int valid = 0;
      float sum = 0;
      float square_sum = 0;
      for (const std::int32_t* row : rows) {
        const int is_valid = static_cast<int>(row[x] >= least) & static_cast<int>(row[x] <= most);
        const auto value = static_cast<float>(row[x] & -is_valid);
        valid += is_valid;
        sum += value;
        square_sum += value * value;
      }
      pixels[x] = static_cast<float>(valid);
      counts[x] = sum;
      squares[x] = square_sum;
    }
  }

  [[nodiscard]] TileSums of_tile(std::size_t column) const {
    const auto total = [first = column * kTileSide](const std::vector<float>& of) {
      return of[first] + of[first + 1] + of[first + 2] + of[first + 3];
    };
    const float n = total(pixels);
    const float sum = total(counts);
    return {n, sum, std::max(0.0F, n * total(squares) - sum * sum) / std::max(1.0F, n * (n - 1))};
  }

  std::vector<float> pixels;
  std::vector<float> counts;
  std::vector<float> squares;
};

// A photon counter has no pixel below 0, bar a few marks that its trusted range lets through.
double read_noise_of(std::span<const TiledPanel> panels, std::span<const std::int32_t> frame) {
  constexpr std::size_t kStride = 61;
  std::vector<std::int32_t> negative;
  for (const TiledPanel& tiled : panels) {
    const bb_frame_panel& panel = tiled.pixels;
    if (panel.least_trusted >= 0) continue;
    for (std::size_t n = 0; n < std::size_t{panel.fast_count} * panel.slow_count; n += kStride) {
      const std::int32_t value = frame[panel.first_pixel + n];
      if (value < 0 && value >= panel.least_trusted) negative.push_back(value);
    }
  }
  if (negative.size() <= frame.size() / kStride / 1000) return 0;
  // Of a half of a normal distribution, 32% lie beyond sigma.
  return -quantile_of(negative, 0.32);
}

}  // namespace

Tiling::Tiling(std::span<const bb_frame_panel> panels, const expt::Beam& beam)
    : s0_per_A_(beam.s0_per_A) {
  const Vector3d along = s0_per_A_.normalized();
  const Vector3d& normal = beam.polarization_normal;
  const Vector3d side = along.unitOrthogonal();
  const Vector3d up = along.cross(side);
  const double fraction = beam.polarization_fraction;

  std::vector<float> angles_rad;  // 2 theta
  std::vector<float> widths_rad;
  std::vector<std::vector<std::uint32_t>> by_azimuth(kAzimuthSteps);
  for (const bb_frame_panel& panel : panels) {
    const TiledPanel& tiled = panels_.emplace_back(
        TiledPanel{panel, static_cast<std::uint32_t>(tiles_.size()),
                   static_cast<int>((panel.fast_count + kTileSide - 1) / kTileSide),
                   static_cast<int>((panel.slow_count + kTileSide - 1) / kTileSide)});
    const Vector3d area_mm2 = Vector3d(panel.fast_step_mm).cross(Vector3d(panel.slow_step_mm));
    for (int y = 0; y < tiled.rows; ++y) {
      for (int x = 0; x < tiled.columns; ++x) {
        const Vector3d place_mm = middle_of_tile_mm(panel, x, y);
        const double per_mm = 1 / place_mm.norm();
        const Vector3d ray = place_mm * per_mm;
        const double cosine = std::clamp(ray.dot(along), -1.0, 1.0);
        const double polarization = (1 - 2 * fraction) * (1 - ray.dot(normal) * ray.dot(normal)) +
                                    fraction * (1 + cosine * cosine);
        tiles_.push_back({0, static_cast<float>(std::abs(ray.dot(area_mm2)) * per_mm * per_mm),
                          static_cast<float>(std::max(polarization, 0.01))});
        angles_rad.push_back(std::acos(static_cast<float>(cosine)));
        by_azimuth.at(azimuth_step(ray.dot(side), ray.dot(up))).push_back(tiled.tile({x, y}));
        widths_rad.push_back(slope_rad(panel, place_mm, along).norm());
      }
    }
  }

  ring_angles_rad_ = cut_rings(angles_rad, widths_rad);
  rings_.resize(ring_angles_rad_.size());
  for (std::size_t tile = 0; tile < tiles_.size(); ++tile)
    tiles_[tile].ring = rings_begun_at(ring_angles_rad_, angles_rad[tile]) - 1;
  for (const std::vector<std::uint32_t>& wedge : by_azimuth) {
    for (const std::uint32_t tile : wedge) rings_[tiles_[tile].ring].push_back(tile);
  }
}

const Tiling& TilingCache::tiling_for(std::span<const bb_frame_panel> panels,
                                      const expt::Beam& beam) {
  const bool is_same =
      tiling_ && std::ranges::equal(std::as_bytes(panels), std::as_bytes(std::span(panels_))) &&
      beam.s0_per_A.normalized().isApprox(beam_.s0_per_A.normalized(), 1e-14) &&
      beam.polarization_normal == beam_.polarization_normal &&
      beam.polarization_fraction == beam_.polarization_fraction;
  if (!is_same) {
    tiling_.emplace(panels, beam);
    panels_.assign(panels.begin(), panels.end());
    beam_ = beam;
  }
  tiling_->s0_per_A_ = beam.s0_per_A;
  return *tiling_;
}

std::ptrdiff_t Tiling::rings_above(double d_A) const {
  return rings_begun_at(ring_angles_rad_,
                        2 * std::asin(std::min(1.0, 0.5 / (d_A * s0_per_A_.norm()))));
}

std::array<double, 2> Tiling::across_rings(const TiledPanel& panel, Place place) const {
  const Vector3d place_mm = middle_of_tile_mm(panel.pixels, place.x, place.y);
  const Vector3d outwards = place_mm * place_mm.dot(s0_per_A_) - s0_per_A_ * place_mm.squaredNorm();
  const Eigen::Vector2d steps = Eigen::Vector2d(outwards.dot(Vector3d(panel.pixels.fast_step_mm)),
                                                outwards.dot(Vector3d(panel.pixels.slow_step_mm)))
                                    .normalized();
  return {steps.x(), steps.y()};
}

FrameSums Tiling::sum(std::span<const std::int32_t> frame) const {
  FrameSums sums{std::vector<TileSums>(tiles_.size()), read_noise_of(panels_, frame)};
  for (const TiledPanel& tiled : panels_) {
    const bb_frame_panel& panel = tiled.pixels;
    ColumnSums columns(static_cast<std::size_t>(tiled.columns) * kTileSide);
    const std::vector<std::int32_t> masked(panel.fast_count, BB_MASKED_PIXEL);
    for (int y = 0; y < tiled.rows; ++y) {
      std::array<const std::int32_t*, kTileSide> rows{};
      for (std::size_t n = 0, row = std::size_t{kTileSide} * y; n < rows.size(); ++n, ++row)
        rows.at(n) = row < panel.slow_count ? &frame[panel.first_pixel + row * panel.fast_count]
                                            : masked.data();
      columns.set(rows, panel);
      TileSums* tiles = &sums.tiles[tiled.tile({0, y})];
      for (int x = 0, end = tiled.columns; x < end; ++x) tiles[x] = columns.of_tile(x);
    }
  }
  return sums;
}

}  // namespace braggbench::shadows
