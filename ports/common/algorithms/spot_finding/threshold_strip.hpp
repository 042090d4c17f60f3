// A GPU's threshold for the usual window of 7 x 7 pixels. Each member of a team screens a strip,
// with its sums in registers, and then all share the few pixels that pass for the exact test.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

// A team for each group of strips. A strip is four columns of a band of at most 32 rows.
struct ThresholdStrips : Threshold {
  static constexpr int kStrips = 32;
  static constexpr int kWordsOfStrip = 2;  // in the scratch, with a bit for each pixel, by rows
  static constexpr int kHalfWidth = 3;
  static constexpr int kWidth = 2 * kHalfWidth + 1;
  static constexpr std::int32_t kMostSummed = 1 << 19;
  using Columns = UnrolledLanes<4>;
  using Margined = UnrolledLanes<Columns::kCount + 2 * kHalfWidth>;
  using Sums = PerLane<Columns, std::int32_t>;
  using Panel = WindowedPanel<kHalfWidth>;

  // Values far below 0 could make the X of cut values negative where the true one is not.
  [[nodiscard]] bool is_fit() const {
    return criteria.half_width == kHalfWidth && band_rows * Columns::kCount <= 64 * kWordsOfStrip &&
           least_trusted > -kMostSummed / (kWidth * kWidth);
  }
  [[nodiscard]] BB_INLINE std::uint32_t strips_in_band() const {
    return (widest_panel + Columns::kCount - 1) / Columns::kCount;
  }
  [[nodiscard]] BB_INLINE std::uint64_t strip_count() const {
    return std::uint64_t{band_count()} * strips_in_band();
  }
  [[nodiscard]] std::uint64_t count() const { return (strip_count() - 1) / kStrips + 1; }

  struct Strip : Band {
    int left;
  };

  [[nodiscard]] BB_STEP Strip strip(std::uint64_t number) const {
    return {band(static_cast<std::uint32_t>(number / strips_in_band())),
            static_cast<int>(number % strips_in_band()) * Columns::kCount};
  }

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t group) const {
    const std::uint64_t first = group * kStrips;
    const auto strips = static_cast<int>(smaller<std::uint64_t>(strip_count() - first, kStrips));
    std::uint64_t* const passed = team.scratch();
    team.each(strips, [&](int n) { screen(strip(first + n), passed + n * kWordsOfStrip); });
    share_bits(team, passed, strips * kWordsOfStrip, [&](int bit, int /*rank*/) {
      const Strip own = strip(first + bit / (64 * kWordsOfStrip));
      const int pixel = bit % (64 * kWordsOfStrip);
      test<Team>(own, own.left + pixel % Columns::kCount, own.first_row + pixel / Columns::kCount);
    });
  }

  template <class Intrinsics>
  BB_STEP void test(const Band& own, int x, int y) const {
    using Side = UnrolledLanes<kWidth>;
    const Panel panel(*this, own.frame, own.panel);
    const std::int32_t* centre = panel.pixels + panel.element(x, y);
    WindowSums window{};
    if (panel.contains(x - kHalfWidth, y - kHalfWidth) &&
        panel.contains(x + kHalfWidth, y + kHalfWidth)) {
      Side::each([&](int row) {
        const std::int32_t* values =
            centre + std::int64_t{row - kHalfWidth} * panel.width() - kHalfWidth;
        Side::each([&](int column) {
          window.include(values[column], panel.least_trusted, panel.most_summed());
        });
      });
    } else {
      window = panel.window_sums(x, y);
    }
    if (panel.trusts(*centre) && is_strong(*centre, window))
      mark<Intrinsics>(own.frame, panel.element(x, y));
  }

  // It keeps the sums along each of the last seven rows. A sum is 64 X + N, of values that are cut
  // off. That lowers X, which favours a pixel in the Screen.
  BB_STEP void screen(const Strip& own, std::uint64_t* passed) const {
    passed[0] = passed[1] = 0;
    const Panel panel(*this, own.frame, own.panel);
    if (!panel.contains(own.left, own.first_row)) return;
    for (int y = own.first_row; y < own.end_row; ++y)
      prefetch(panel.pixels + panel.element(own.left, y));
    const Screen cheap_test(criteria);
    Sums of_rows[kWidth]{};
    Sums windows{};
    auto next = read<Margined>(panel, own.left - kHalfWidth, own.first_row - kHalfWidth);
    for (int y = own.first_row - 2 * kHalfWidth; y < own.end_row; ++y) {
      const Sums values = read<Columns>(panel, own.left, y);
      const Sums entering = sums_along(panel, next);
      next = read<Margined>(panel, own.left - kHalfWidth, y + kHalfWidth + 1);
      Columns::each([&](int column) { windows[column] += entering[column] - of_rows[0][column]; });
      UnrolledLanes<kWidth - 1>::each([&](int row) { of_rows[row] = of_rows[row + 1]; });
      of_rows[kWidth - 1] = entering;
      if (y < own.first_row) continue;

      std::uint32_t bits = 0;
      Columns::each([&](int column) {
        bits |= cheap_test.passes(values[column], windows[column] & 63, windows[column] >> 6)
                << column;
      });
      const int place = (y - own.first_row) * Columns::kCount;
      if (bits != 0) passed[place / 64] |= std::uint64_t{bits} << place % 64;
    }
  }

  template <class Lanes>
  BB_STEP static PerLane<Lanes, std::int32_t> read(const Panel& panel, int left, int y) {
    const std::int32_t* row =
        panel.pixels + panel.element(0, larger(smaller(y, panel.height() - 1), 0));
    PerLane<Lanes, std::int32_t> values;
    if (panel.contains(left, y) && panel.contains(left + Lanes::kCount - 1, y)) {
      Lanes::each([&](int column) { values[column] = (row + left)[column]; });
      return values;
    }
    Lanes::each([&](int column) {
      values[column] = panel.contains(left + column, y) ? row[left + column] : BB_MASKED_PIXEL;
    });
    return values;
  }

  BB_STEP static Sums sums_along(const Panel& panel, PerLane<Margined, std::int32_t> terms) {
    Margined::each([&](int column) {
      const std::int32_t value = terms[column];
      const bool counts = value >= panel.least_trusted && value <= panel.most_summed();
      terms[column] = counts ? 64 * smaller(value, +kMostSummed) + 1 : 0;
    });
    Sums sums{};
    UnrolledLanes<kWidth>::each([&](int column) { sums[0] += terms[column]; });
    for (int column = 1; column < Columns::kCount; ++column)
      sums[column] = sums[column - 1] - terms[column - 1] + terms[column + kWidth - 1];
    return sums;
  }
};

// For a GPU's tuned Device.
template <class Device>
void mark_strong_in_strips(const Device& device, const Threshold& threshold) {
  if (const ThresholdStrips strips{threshold}; strips.is_fit()) {
    device.each_team(strips.count(), strips);
  } else {
    const ThresholdColumn<typename Device::Intrinsics> slide{threshold};
    device.each(slide.count(), slide);
  }
}

}  // namespace braggbench::ports
