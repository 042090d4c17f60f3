// The tuned threshold on a CPU, in SIMD loops over whole rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/common/cpu/intrinsics.hpp"

namespace braggbench::ports {

// A band of rows. Sums over each column of the window slide down it. From those the Screen rules
// out most pixels, and only the rest get the exact test.
template <int kHalfWidth>
class BandScan {
 public:
  static_assert((2 * kHalfWidth + 1) * (2 * kHalfWidth + 1) < 128, "X must fit 32 bits");

  BandScan(const Threshold& threshold, std::uint32_t band_number)
      : threshold_(threshold),
        band_(threshold.band(band_number)),
        panel_(threshold, band_.frame, band_.panel),
        no_row_(panel_.width(), BB_MASKED_PIXEL),
        n_(panel_.width() + 2 * kHalfWidth),
        x_(n_.size()),
        y_(n_.size()),
        may_be_strong_(panel_.width() + sizeof(std::uint64_t)) {}

  void run() {
    if (band_.first_row >= band_.end_row) return;
    const int top = band_.first_row - kHalfWidth;
    for (int y = top; y < band_.end_row + kHalfWidth; ++y) {
      const int leaving = y - 2 * kHalfWidth - 1;
      slide(row(y), leaving < top ? no_row_.data() : row(leaving));
      if (y - kHalfWidth < band_.first_row) continue;
      screen(row(y - kHalfWidth));
      confirm(y - kHalfWidth);
    }
  }

 private:
  [[nodiscard]] const std::int32_t* row(int y) const {
    return panel_.contains(0, y) ? panel_.pixels + panel_.element(0, y) : no_row_.data();
  }

  void slide(const std::int32_t* entering, const std::int32_t* leaving) {
    const std::int32_t least = panel_.least_trusted;
    const std::int32_t most = panel_.most_summed();
    const int width = panel_.width();
    std::int32_t* n = n_.data() + kHalfWidth;
    std::int32_t* x = x_.data() + kHalfWidth;
    std::int64_t* y = y_.data() + kHalfWidth;
#pragma omp simd
    for (int column = 0; column < width; ++column) {
      const int enters = int{entering[column] >= least} & int{entering[column] <= most};
      const int leaves = int{leaving[column] >= least} & int{leaving[column] <= most};
      const std::int32_t gained = entering[column] & -enters;
      const std::int32_t lost = leaving[column] & -leaves;
      n[column] += enters - leaves;
      x[column] += gained - lost;
      y[column] += std::int64_t{gained - lost} * (gained + lost);
    }
  }

  void screen(const std::int32_t* values) {
    const Screen test(threshold_.criteria);
    const int width = panel_.width();
    const std::int32_t* column_n = n_.data();
    const std::int32_t* column_x = x_.data();
    std::uint8_t* passes = may_be_strong_.data();
#pragma omp simd
    for (int column = 0; column < width; ++column) {
      std::int32_t n = 0;
      std::int32_t x = 0;
#pragma GCC unroll 16
      for (int step = 0; step <= 2 * kHalfWidth; ++step) {
        n += column_n[column + step];
        x += column_x[column + step];
      }
      passes[column] = test.passes(values[column], n, x);
    }
  }

  void confirm(int y) {
    const std::int32_t* values = row(y);
    for (int first = 0; first < panel_.width(); first += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, &may_be_strong_[first], sizeof eight);
      for_each_bit<Cpu>(eight, [&](int bit) {
        const int x = first + (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? bit / 8 : 7 - bit / 8);
        WindowSums window{};
        for (int column = x; column <= x + 2 * kHalfWidth; ++column)
          window = window + WindowSums{n_[column], x_[column], y_[column]};
        if (panel_.trusts(values[x]) && threshold_.is_strong(values[x], window))
          threshold_.mark<Cpu>(band_.frame, panel_.element(x, y));
      });
    }
  }

  const Threshold& threshold_;
  Band band_;
  WindowedPanel<kHalfWidth> panel_;
  std::vector<std::int32_t> no_row_;
  // By column, with kHalfWidth empty ones on either side.
  std::vector<std::int32_t> n_;
  std::vector<std::int32_t> x_;
  std::vector<std::int64_t> y_;
  std::vector<std::uint8_t> may_be_strong_;
};

// Calls use(half-width as a constant), unless the window is too wide for a BandScan.
template <class Use>
bool with_narrow_window(const Threshold& threshold, const Use& use) {
  switch (threshold.criteria.half_width) {
    case 1: use(std::integral_constant<int, 1>{}); return true;
    case 2: use(std::integral_constant<int, 2>{}); return true;
    case 3: use(std::integral_constant<int, 3>{}); return true;
    case 4: use(std::integral_constant<int, 4>{}); return true;
    case 5: use(std::integral_constant<int, 5>{}); return true;
    default: return false;
  }
}

}  // namespace braggbench::ports
