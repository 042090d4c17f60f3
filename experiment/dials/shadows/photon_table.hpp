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
    const double n = std::max(seen, 1e-9);
    // Since ln x <= x - 1, this spares most of the logarithms.
    const double lack = mean - n;
    if (2 * lack * std::abs(lack) <= sigmas * sigmas * mean) return false;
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
  [[nodiscard, gnu::always_inline]] Photons square(Place middle, int reach) const {
    const int left = std::clamp(middle.x - reach, 0, columns_);
    const int right = std::clamp(middle.x + reach + 1, 0, columns_);
    const int top = std::clamp(middle.y - reach, 0, rows_);
    const int bottom = std::clamp(middle.y + reach + 1, 0, rows_);
    return between(&corners_[corner(0, top)], &corners_[corner(0, bottom)], left, right);
  }

  // Calls visit(middle, square) for every `step`th tile of the row of `first`, from there to the
  // column `end`.
  template <class Visit>
  void for_each_square(Place first, int end, int step, int reach, const Visit& visit) const {
    const Photons* above = &corners_[corner(0, std::clamp(first.y - reach, 0, rows_))];
    const Photons* below = &corners_[corner(0, std::clamp(first.y + reach + 1, 0, rows_))];
    for (int x = first.x, columns = columns_; x < end; x += step) {
      const int left = std::clamp(x - reach, 0, columns);
      const int right = std::min(x + reach + 1, columns);
      visit(Place{x, first.y}, between(above, below, left, right));
    }
  }

  // That of the least square in which so many photons are expected, or else of the largest.
  [[nodiscard]] int telling_reach(Place middle, double photons = 25) const {
    for (const int reach : kReaches) {
      if (square(middle, reach).expected >= photons) return reach;
    }
    return kReaches.back();
  }

 private:
  static Photons between(const Photons* above, const Photons* below, int left, int right) {
    return {(below[right].seen - below[left].seen) - (above[right].seen - above[left].seen),
            (below[right].expected - below[left].expected) -
                (above[right].expected - above[left].expected)};
  }

  [[nodiscard]] std::size_t corner(int x, int y) const {
    return static_cast<std::size_t>(y) * (columns_ + 1) + x;
  }

  int columns_;
  int rows_;
  std::vector<Photons> corners_;  // the sums of all tiles above and left of each
};

}  // namespace braggbench::shadows
