// A detector cut into tiles of 4 x 4 pixels, and those sorted into resolution rings.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "experiment/dials/expt_file.hpp"
#include "model/frames.h"

namespace braggbench::shadows {

inline constexpr int kTileSide = 4;
inline constexpr int kTilePixels = kTileSide * kTileSide;

// The column and row of a tile on its panel.
struct Place {
  int x = 0;
  int y = 0;
};

// The tiles of one panel, row by row. Those of its last row and column may lack pixels.
struct TiledPanel {
  bb_frame_panel pixels{};
  std::uint32_t first_tile = 0;
  int columns = 0;
  int rows = 0;

  [[nodiscard]] bool holds(Place place) const {
    return place.x >= 0 && place.x < columns && place.y >= 0 && place.y < rows;
  }
  [[nodiscard]] std::uint32_t tile(Place place) const {
    return first_tile + place.y * columns + place.x;
  }
};

struct Tile {
  std::uint32_t ring = 0;
  float solid_angle = 0;   // of one pixel, in sr
  float polarization = 0;  // the factor of Thomson scattering
};

// Over the valid pixels of a tile, in detector units.
struct TileSums {
  float pixels = 0;
  float counts = 0;
  float variance = 0;  // among those pixels
};

struct FrameSums {
  std::vector<TileSums> tiles;
  double read_noise = 0;  // of a pixel, as the valid ones below 0 show it
};

class Tiling {
 public:
  Tiling(std::span<const bb_frame_panel> panels, const expt::Beam& beam);

  [[nodiscard]] const std::vector<TiledPanel>& panels() const { return panels_; }
  [[nodiscard]] const std::vector<Tile>& tiles() const { return tiles_; }
  // From the lowest angle up, each with its tiles by azimuth. A ring is about one tile wide.
  [[nodiscard]] const std::vector<std::vector<std::uint32_t>>& rings() const { return rings_; }
  // How many rings lie at more than `d_A`.
  [[nodiscard]] std::ptrdiff_t rings_above(double d_A) const;

  // The unit vector, in columns and rows, that crosses the rings at a tile.
  [[nodiscard]] std::array<double, 2> across_rings(const TiledPanel& panel, Place place) const;
  [[nodiscard]] FrameSums sum(std::span<const std::int32_t> frame) const;

 private:
  friend class TilingCache;

  Vector3d s0_per_A_;
  std::vector<TiledPanel> panels_;
  std::vector<Tile> tiles_;
  std::vector<std::vector<std::uint32_t>> rings_;
  std::vector<double> ring_angles_rad_;  // the 2 theta at which each begins
};

// A tiling takes longer to make than to use, and stills differ at most in their wavelengths.
class TilingCache {
 public:
  // It is good until the next call.
  const Tiling& tiling_for(std::span<const bb_frame_panel> panels, const expt::Beam& beam);

 private:
  std::vector<bb_frame_panel> panels_;
  expt::Beam beam_;
  std::optional<Tiling> tiling_;
};

// The value that a `share`, below 1, of them are under. It reorders them, and needs at least one.
template <class Value>
Value quantile_of(std::vector<Value>& values, double share) {
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

}  // namespace braggbench::shadows
