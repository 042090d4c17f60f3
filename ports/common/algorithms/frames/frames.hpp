// Frames on the device, and bitmaps over their pixels.
#pragma once

#include <cstdint>

#include "model/frames.h"
#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

struct PanelPixel {
  std::uint32_t panel;
  int x;
  int y;
};

struct FramePanel : bb_frame_panel {
  [[nodiscard]] BB_INLINE int width() const { return static_cast<int>(fast_count); }
  [[nodiscard]] BB_INLINE int height() const { return static_cast<int>(slow_count); }
  [[nodiscard]] BB_INLINE bool contains(int x, int y) const {
    return static_cast<std::uint32_t>(x) < fast_count && static_cast<std::uint32_t>(y) < slow_count;
  }
  [[nodiscard]] BB_INLINE std::uint32_t element(int x, int y) const {
    return static_cast<std::uint32_t>(first_pixel) + y * fast_count + x;
  }
  [[nodiscard]] BB_INLINE bool trusts(std::int32_t value) const {
    return value >= least_trusted && value <= most_trusted;
  }
  [[nodiscard]] BB_INLINE Vec3 step_mm(double x, double y) const {
    return x * as_vec3(fast_step_mm) + y * as_vec3(slow_step_mm);
  }
  [[nodiscard]] BB_INLINE Vec3 place_mm(double x, double y) const {
    return as_vec3(origin_mm) + step_mm(x, y);
  }
};

struct FrameGeometry {
  const bb_frame_panel* panels;
  std::uint32_t panel_count;
  std::uint32_t pixel_count;
  bool is_sweep;

  [[nodiscard]] BB_INLINE FramePanel panel(std::uint32_t number) const { return {panels[number]}; }
  // With one to spare, so that any 64 pixels can be taken as two words.
  [[nodiscard]] BB_INLINE std::uint32_t bitmap_words() const { return pixel_count / 64 + 2; }

  [[nodiscard]] BB_INLINE PanelPixel locate(std::uint32_t element) const {
    std::uint32_t first = 0;
    for (std::uint32_t end = panel_count; end - first > 1;) {
      const std::uint32_t middle = (first + end) / 2;
      (panels[middle].first_pixel <= element ? first : end) = middle;
    }
    const auto within = static_cast<std::uint32_t>(element - panels[first].first_pixel);
    const std::uint32_t width = panels[first].fast_count;
    return {first, static_cast<int>(within % width), static_cast<int>(within / width)};
  }
};

// One bit for each element of a frame.
struct Bitmap {
  std::uint64_t* words;

  [[nodiscard]] BB_STEP bool has(std::uint32_t element) const {
    return (words[element / 64] >> element % 64 & 1U) != 0;
  }
  // The 64 elements from `first` on.
  [[nodiscard]] BB_STEP std::uint64_t word_from(std::uint32_t first) const {
    const std::uint32_t shift = first % 64;
    return words[first / 64] >> shift | (shift == 0 ? 0 : words[first / 64 + 1] << (64 - shift));
  }
  // For the 64 elements from `first` on. Returns those of `bits` that were set already.
  template <class Intrinsics>
  BB_STEP std::uint64_t set(std::uint32_t first, std::uint64_t bits) const {
    const std::uint32_t shift = first % 64;
    const std::uint64_t low = bits << shift;
    const std::uint64_t high = shift == 0 ? 0 : bits >> (64 - shift);
    std::uint64_t old = 0;
    if (low != 0) old |= Intrinsics::atomic_or(words[first / 64], low) >> shift;
    if (high != 0) old |= Intrinsics::atomic_or(words[first / 64 + 1], high) << (64 - shift);
    return old & bits;
  }
};

// Consecutive frames that are on the device together.
struct FrameBatch {
  FrameGeometry geometry;
  const std::int32_t* pixels;
  std::uint32_t first;
  std::uint32_t count;

  [[nodiscard]] BB_INLINE std::uint32_t end() const { return first + count; }
  [[nodiscard]] BB_INLINE const std::int32_t* pixels_of(std::uint32_t frame) const {
    return pixels + std::uint64_t{frame - first} * geometry.pixel_count;
  }
  // Of one bitmap for each frame.
  [[nodiscard]] BB_INLINE std::uint64_t bitmap_words() const {
    return std::uint64_t{count} * geometry.bitmap_words();
  }
  [[nodiscard]] BB_INLINE Bitmap bitmap_of(std::uint32_t frame, std::uint64_t* bitmaps) const {
    return {bitmaps + std::uint64_t{frame - first} * geometry.bitmap_words()};
  }
};

}  // namespace braggbench::ports
