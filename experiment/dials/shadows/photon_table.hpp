// Sums of the background over squares of tiles, and whether they fall short of what is expected.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "experiment/dials/shadows/ring_background.hpp"

namespace braggbench::shadows {

// A square of reach r has 2 r + 1 tiles a side.
inline constexpr std::array<int, 6> kReaches{0, 1, 2, 4, 8, 16};

struct Photons {
  double seen = 0;
  double expected = 0;

  Photons& operator+=(const Photons& more) {
    seen += more.seen;
    expected += more.expected;
    return *this;
  }

  [[nodiscard]] bool is_below(double share) const {
    return expected > 1e-3 && seen < share * expected;
  }

  // By the Poisson deviance 2 (n ln(n / m) - n + m), which is sigmas^2.
  [[nodiscard]] bool is_surely_below(double share, double sigmas = 5.5) const {
    const double mean = share * expected;
    if (seen >= mean || 2 * mean < sigmas * sigmas) return false;
    const double n = std::max(seen, 1e-9);
    return 2 * (n * std::log(n / mean) - n + mean) > sigmas * sigmas;
  }
};

// A summed-area table of one panel.
class PhotonTable {
 public:
  // `left_out`, if given, is not 0 for the tiles that do not count.
  PhotonTable(const TiledPanel& panel, std::span<const TileBackground> backgrounds,
              std::span<const std::uint8_t> left_out = {})
      : columns_(panel.columns), rows_(panel.rows), corners_(corner(columns_, rows_) + 1) {
    for (int y = 0; y < rows_; ++y) {
      Photons row;
      for (int x = 0; x < columns_; ++x) {
        const std::uint32_t tile = panel.tile({x, y});
        if (left_out.empty() || left_out[tile] == 0)
          row += {backgrounds[tile].seen, backgrounds[tile].expected};
        corners_[corner(x + 1, y + 1)] = corners_[corner(x + 1, y)];
        corners_[corner(x + 1, y + 1)] += row;
      }
    }
  }

  // The photons in the part of the square that lies on the panel.
  [[nodiscard]] Photons square(Place middle, int reach) const {
    const int left = std::clamp(middle.x - reach, 0, columns_);
    const int right = std::clamp(middle.x + reach + 1, 0, columns_);
    const int top = std::clamp(middle.y - reach, 0, rows_);
    const int bottom = std::clamp(middle.y + reach + 1, 0, rows_);
    const Photons& a = corners_[corner(left, top)];
    const Photons& b = corners_[corner(right, top)];
    const Photons& c = corners_[corner(left, bottom)];
    const Photons& d = corners_[corner(right, bottom)];
    return {(d.seen - c.seen) - (b.seen - a.seen),
            (d.expected - c.expected) - (b.expected - a.expected)};
  }

  // That of the least square in which so many photons are expected, or else of the largest.
  [[nodiscard]] int telling_reach(Place middle, double photons = 25) const {
    for (const int reach : kReaches) {
      if (square(middle, reach).expected >= photons) return reach;
    }
    return kReaches.back();
  }

 private:
  [[nodiscard]] std::size_t corner(int x, int y) const {
    return static_cast<std::size_t>(y) * (columns_ + 1) + x;
  }

  int columns_;
  int rows_;
  std::vector<Photons> corners_;  // the sums of all tiles above and left of each
};

}  // namespace braggbench::shadows
