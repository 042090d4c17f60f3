// A GPU's threshold for the usual window of 7 x 7 pixels. A team reads a tile and its margins once,
// into its scratch. Its members sum the windows down the columns and then along the rows, which
// screens out most pixels, and share the few that pass for the exact test.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

// A team for each tile of each band.
struct ThresholdTiles : Threshold {
  static constexpr int kHalfWidth = 3;
  static constexpr int kWidth = 2 * kHalfWidth + 1;
  static constexpr int kRows = 32;
  static constexpr int kReadRows = kRows + 2 * kHalfWidth;
  static constexpr int kReadColumns = 32;
  static constexpr int kColumns = kReadColumns - 2 * kHalfWidth;
  static constexpr std::int32_t kMostSummed = 1 << 19;
  using Panel = WindowedPanel<kHalfWidth>;

  // A row of odd length lets the members read down a column without sharing a bank of memory.
  struct Tile {
    std::uint64_t passed_count;
    std::uint32_t passed_in_row[kRows];  // a bit for each column
    std::int32_t values[kReadRows][kReadColumns + 1];
    union {
      std::int32_t column_sums[kRows][kReadColumns + 1];
      std::int32_t passed[kRows * kColumns];  // each is row x kReadColumns + column
    };
  };
  static constexpr int kScratchWords = sizeof(Tile) / sizeof(std::uint64_t);

  // Values far below 0 could make the X of cut values negative where the true one is not.
  [[nodiscard]] bool is_fit() const {
    return criteria.half_width == kHalfWidth && band_rows == kRows && count() <= UINT32_MAX &&
           least_trusted > -kMostSummed / (kWidth * kWidth);
  }
  [[nodiscard]] BB_INLINE std::uint32_t tiles_in_band() const {
    return (widest_panel + kColumns - 1) / kColumns;
  }
  [[nodiscard]] std::uint64_t count() const {
    return std::uint64_t{band_count()} * tiles_in_band();
  }

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    const Band own = band(static_cast<std::uint32_t>(number) / tiles_in_band());
    const auto left =
        static_cast<int>(static_cast<std::uint32_t>(number) % tiles_in_band() * kColumns);
    const Panel panel(*this, own.frame, own.panel);
    if (!panel.contains(left, own.first_row)) return;
    auto& tile = *reinterpret_cast<Tile*>(team.scratch());
    tile.passed_count = 0;

    team.each(kReadColumns, [&](int column) {
      sum_down(panel, left - kHalfWidth + column, own.first_row - kHalfWidth, column, tile);
    });
    team.each(kRows, [&](int row) { tile.passed_in_row[row] = screen_along(tile, row); });
    team.each(kRows, [&](int row) {
      const std::uint32_t bits = tile.passed_in_row[row];
      if (bits == 0) return;
      std::uint64_t place = Team::atomic_add(tile.passed_count, Team::count_bits(bits));
      for_each_bit<Team>(bits,
                         [&](int column) { tile.passed[place++] = row * kReadColumns + column; });
    });
    team.each(static_cast<int>(tile.passed_count), [&](int place) {
      const int row = tile.passed[place] / kReadColumns;
      const int column = tile.passed[place] % kReadColumns;
      if (is_strong_at(panel, tile, row, column))
        mark<Team>(own.frame, panel.element(left + column, own.first_row + row));
    });
  }

  // A sum is 64 X + N, of values that are cut off. That lowers X, which favours a pixel in the
  // Screen.
  BB_STEP static void sum_down(const Panel& panel, int x, int top, int column, Tile& tile) {
    using Rows = UnrolledLanes<kReadRows>;
    PerLane<Rows, std::int32_t> terms;
    const std::int64_t width = panel.width();
    const std::int32_t* pixel = panel.pixels + panel.first_pixel + top * width + x;
    const std::uint32_t height = panel.contains(x, 0) ? panel.slow_count : 0;
    Rows::each([&](int row) {
      terms[row] = static_cast<std::uint32_t>(top + row) < height ? *pixel : BB_MASKED_PIXEL;
      pixel += width;
    });
    std::int32_t sum = 0;
    Rows::each([&](int row) {
      const std::int32_t value = terms[row];
      tile.values[row][column] = value;
      const bool counts = value >= panel.least_trusted && value <= panel.most_summed();
      terms[row] = counts ? 64 * smaller(value, +kMostSummed) + 1 : 0;
      sum += terms[row] - (row < kWidth ? 0 : terms[row - kWidth]);
      if (row >= kWidth - 1) tile.column_sums[row - (kWidth - 1)][column] = sum;
    });
  }

  [[nodiscard]] BB_STEP std::uint32_t screen_along(const Tile& tile, int row) const {
    using Columns = UnrolledLanes<kReadColumns>;
    const Screen cheap_test(criteria);
    PerLane<Columns, std::int32_t> sums;
    std::int32_t window = 0;
    std::uint32_t bits = 0;
    Columns::each([&](int column) {
      sums[column] = tile.column_sums[row][column];
      window += sums[column] - (column < kWidth ? 0 : sums[column - kWidth]);
      if (column < kWidth - 1) return;
      const std::int32_t value = tile.values[row + kHalfWidth][column - kHalfWidth];
      if (cheap_test.passes(value, window & 63, window >> 6) != 0)
        bits |= 1U << (column - (kWidth - 1));
    });
    return bits;
  }

  // What lies past the panel's edge was read as masked.
  [[nodiscard]] BB_STEP bool is_strong_at(const Panel& panel, const Tile& tile, int row,
                                          int column) const {
    std::int32_t count = 0;
    std::int32_t sum = 0;  // 49 values within 2^24 fit
    std::int64_t squares = 0;
    for (int y = row; y < row + kWidth; ++y) {
      UnrolledLanes<kWidth>::each([&](int x) {
        const std::int32_t term = tile.values[y][column + x];
        if (term < panel.least_trusted || term > panel.most_summed()) return;
        ++count;
        sum += term;
        squares += std::int64_t{term} * term;
      });
    }
    const std::int32_t value = tile.values[row + kHalfWidth][column + kHalfWidth];
    return panel.trusts(value) && is_strong(value, {count, sum, squares});
  }
};

// For a GPU's tuned Device.
template <class Device>
void mark_strong_in_tiles(const Device& device, const Threshold& threshold) {
  if (const ThresholdTiles tiles{threshold}; tiles.is_fit()) {
    device.each_team(tiles.count(), tiles);
  } else {
    const ThresholdColumn<typename Device::Intrinsics> slide{threshold};
    device.each(slide.count(), slide);
  }
}

}  // namespace braggbench::ports
