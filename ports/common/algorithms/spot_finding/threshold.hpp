// The dispersion threshold, which marks the strong pixels of a batch of frames in their bitmaps.
#pragma once

#include <cstdint>

#include "model/spot_finding.h"
#include "ports/common/algorithms/frames/frames.hpp"
#include "ports/common/arithmetic/lists.hpp"

namespace braggbench::ports {

// Values from here on stay out of the window's sums, which therefore fit 64 bits.
inline constexpr std::int32_t kWindowLimit = 1 << 24;

struct WindowSums {
  std::int32_t n;
  std::int64_t x;
  std::int64_t y;

  // A panel's trusted range, cut off at kWindowLimit.
  BB_INLINE void include(std::int32_t value, std::int32_t least, std::int32_t most) {
    const bool counts = value >= least && value <= most;
    const std::int32_t v = counts ? value : 0;
    n += counts ? 1 : 0;
    x += v;
    y += std::int64_t{v} * v;
  }
};

BB_INLINE WindowSums operator+(const WindowSums& a, const WindowSums& b) {
  return {a.n + b.n, a.x + b.x, a.y + b.y};
}
BB_INLINE WindowSums operator-(const WindowSums& a, const WindowSums& b) {
  return {a.n - b.n, a.x - b.x, a.y - b.y};
}

// Some rows of one panel on one frame. It is empty if the panel ends before it.
struct Band {
  std::uint32_t frame;
  std::uint32_t panel;
  int first_row;
  int end_row;
};

// A cheap test in fp32, which every strong pixel passes and few others do:
// (N v - X)^2 > nsig_s^2 g X N, with margins of 2^-20 in the pixel's favour.
class Screen {
 public:
  BB_INLINE explicit Screen(const bb_spot_finding& criteria)
      : factor_(static_cast<float>(
            smaller(criteria.strong_sigmas * criteria.strong_sigmas * criteria.gain, 1e20) *
            (1 - 0x1p-20))),
        floor_(static_cast<std::int32_t>(smaller(criteria.global_threshold, 2e9))) {}

  // 1 or 0, without a branch.
  [[nodiscard]] BB_INLINE int passes(std::int32_t value, std::int32_t n, std::int32_t x) const {
    const auto real_n = static_cast<float>(n);
    const auto real_x = static_cast<float>(x);
    const float excess = real_n * static_cast<float>(value) * (1 + 0x1p-20F) - real_x;
    return int{value > floor_} & int{x >= 0} &
           int{excess * ::fabsf(excess) > factor_ * real_x * real_n};
  }

 private:
  float factor_;
  std::int32_t floor_;
};

struct Threshold {
  bb_spot_finding criteria;
  FrameBatch batch;
  int band_rows;
  std::uint32_t bands_in_panel;  // enough for the tallest
  std::uint32_t widest_panel;
  std::int32_t least_trusted;  // of any panel
  CountedBits strong;          // the bitmaps of the batch's frames

  [[nodiscard]] BB_INLINE std::uint32_t band_count() const {
    return batch.count * batch.geometry.panel_count * bands_in_panel;
  }
  [[nodiscard]] BB_INLINE Band band(std::uint32_t number) const {
    const std::uint32_t panels_before = number / bands_in_panel;
    const std::uint32_t panel = panels_before % batch.geometry.panel_count;
    const int first_row = static_cast<int>(number % bands_in_panel) * band_rows;
    return {batch.first + panels_before / batch.geometry.panel_count, panel, first_row,
            smaller(first_row + band_rows, batch.geometry.panel(panel).height())};
  }

  template <class Intrinsics>
  BB_STEP void mark(std::uint32_t frame, std::uint32_t element) const {
    strong.set<Intrinsics>(std::uint64_t{frame - batch.first} * 64 * batch.geometry.bitmap_words() +
                           element);
  }

  // For a valid pixel.
  [[nodiscard]] BB_INLINE bool is_strong(std::int32_t value, const WindowSums& window) const {
    const std::int64_t excess = std::int64_t{window.n} * value - window.x;
    if (excess <= 0 || window.x < 0 || window.n < static_cast<std::int64_t>(criteria.min_count))
      return false;
    const double n = window.n;
    const double variance = criteria.gain * static_cast<double>(window.x);  // N times Poisson's
    const auto spread = static_cast<double>(window.n * window.y - window.x * window.x);
    // The second test implies the first, which spares most pixels the roots.
    return spread > variance * (n - 1) &&
           spread > variance * (n - 1 + criteria.background_sigmas * ::sqrt(2 * (n - 1))) &&
           static_cast<double>(excess) > criteria.strong_sigmas * ::sqrt(variance * n) &&
           value > criteria.global_threshold;
  }
};

// A panel on one frame. kHalfWidth is that of the criteria, or 0 for any.
template <int kHalfWidth>
struct WindowedPanel : FramePanel {
  const std::int32_t* pixels;
  int any_half_width;

  BB_INLINE WindowedPanel(const Threshold& threshold, std::uint32_t frame, std::uint32_t number)
      : FramePanel(threshold.batch.geometry.panel(number)),
        pixels(threshold.batch.pixels_of(frame)),
        any_half_width(static_cast<int>(threshold.criteria.half_width)) {}

  [[nodiscard]] BB_INLINE int half_width() const {
    return kHalfWidth > 0 ? kHalfWidth : any_half_width;
  }
  [[nodiscard]] BB_INLINE std::int32_t most_summed() const {
    return smaller(most_trusted, kWindowLimit - 1);
  }

  // One row of the window of a pixel in column x.
  [[nodiscard]] BB_INLINE WindowSums row_sums(int x, int y) const {
    WindowSums sums{};
    if (y < 0 || y >= height()) return sums;
    const std::int32_t* centre = pixels + element(x, y);
    for (int step = -half_width(); step <= half_width(); ++step) {
      sums.include(contains(x + step, y) ? centre[step] : BB_MASKED_PIXEL, least_trusted,
                   most_summed());
    }
    return sums;
  }

  [[nodiscard]] BB_INLINE WindowSums window_sums(int x, int y) const {
    WindowSums window{};
    for (int step = -half_width(); step <= half_width(); ++step)
      window = window + row_sums(x, y + step);
    return window;
  }
};

// For each pixel of the batch: its window, summed from scratch.
template <class Intrinsics>
struct ThresholdPixel : Threshold {
  [[nodiscard]] std::uint64_t count() const {
    return std::uint64_t{batch.count} * batch.geometry.pixel_count;
  }

  BB_STEP void operator()(std::uint64_t number) const {
    const auto frame =
        static_cast<std::uint32_t>(batch.first + number / batch.geometry.pixel_count);
    const auto element = static_cast<std::uint32_t>(number % batch.geometry.pixel_count);
    const PanelPixel at = batch.geometry.locate(element);
    const WindowedPanel<0> panel(*this, frame, at.panel);
    const std::int32_t value = panel.pixels[element];
    if (panel.trusts(value) && is_strong(value, panel.window_sums(at.x, at.y)))
      mark<Intrinsics>(frame, element);
  }
};

// For each column of each band: the window slides down, gaining a row and losing one.
template <class Intrinsics>
struct ThresholdColumn : Threshold {
  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{band_count()} * widest_panel; }

  BB_STEP void operator()(std::uint64_t number) const {
    const auto x = static_cast<int>(number % widest_panel);
    const Band rows = band(static_cast<std::uint32_t>(number / widest_panel));
    const WindowedPanel<0> panel(*this, rows.frame, rows.panel);
    if (!panel.contains(x, rows.first_row)) return;
    const int reach = panel.half_width();
    WindowSums window{};
    for (int y = rows.first_row - reach; y < rows.first_row + reach; ++y)
      window = window + panel.row_sums(x, y);
    for (int y = rows.first_row; y < rows.end_row; ++y) {
      window = window + panel.row_sums(x, y + reach);
      const std::int32_t value = panel.pixels[panel.element(x, y)];
      if (panel.trusts(value) && is_strong(value, window))
        mark<Intrinsics>(rows.frame, panel.element(x, y));
      window = window - panel.row_sums(x, y - reach);
    }
  }
};

}  // namespace braggbench::ports
