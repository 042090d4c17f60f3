// Pixels of a frame, and their places in the laboratory.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include <Eigen/Core>

#include "model/frames.h"

namespace braggbench::reference {

// A row and a column, ordered as pixels are stored.
struct GridPoint {
  int y = 0;
  int x = 0;

  GridPoint operator+(GridPoint step) const { return {y + step.y, x + step.x}; }
  GridPoint operator-(GridPoint step) const { return {y - step.y, x - step.x}; }
  [[nodiscard]] int squared_length() const { return x * x + y * y; }
  [[nodiscard]] Eigen::Vector2d centre() const { return {x + 0.5, y + 0.5}; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads a defaulted comparison
  auto operator<=>(const GridPoint&) const = default;
};

// To the pixels that share a face with one.
inline constexpr std::array<GridPoint, 4> kFaceSteps{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};

struct FramePanel : bb_frame_panel {
  [[nodiscard]] int width() const { return static_cast<int>(fast_count); }
  [[nodiscard]] int height() const { return static_cast<int>(slow_count); }
  [[nodiscard]] bool contains(GridPoint p) const {
    return p.x >= 0 && p.x < width() && p.y >= 0 && p.y < height();
  }
  [[nodiscard]] std::uint64_t element(GridPoint p) const {
    return first_pixel + static_cast<std::uint64_t>(p.y) * fast_count + p.x;
  }
  [[nodiscard]] bool trusts(std::int32_t value) const {
    return value >= least_trusted && value <= most_trusted;
  }

  [[nodiscard]] Eigen::Vector3d step_mm(const Eigen::Vector2d& step) const {
    return step.x() * Eigen::Vector3d(fast_step_mm) + step.y() * Eigen::Vector3d(slow_step_mm);
  }
  [[nodiscard]] Eigen::Vector3d place_mm(const Eigen::Vector2d& point) const {
    return Eigen::Vector3d(origin_mm) + step_mm(point);
  }
  // The part of a laboratory vector that lies in the panel.
  [[nodiscard]] Eigen::Vector2d in_pixels(const Eigen::Vector3d& vector_mm) const {
    const Eigen::Vector3d fast(fast_step_mm);
    const Eigen::Vector3d slow(slow_step_mm);
    return {vector_mm.dot(fast) / fast.squaredNorm(), vector_mm.dot(slow) / slow.squaredNorm()};
  }
};

inline FramePanel panel_of(const bb_frames& frames, std::uint32_t number) {
  return {frames.panels[number]};
}

struct PanelPoint {
  std::uint32_t panel = 0;
  GridPoint point;
};

inline PanelPoint locate(const bb_frames& frames, std::uint64_t element) {
  std::uint32_t panel = frames.panel_count - 1;
  while (frames.panels[panel].first_pixel > element) --panel;
  const std::uint64_t within = element - frames.panels[panel].first_pixel;
  const std::uint32_t width = frames.panels[panel].fast_count;
  return {panel, {static_cast<int>(within / width), static_cast<int>(within % width)}};
}

using FramePixels = std::vector<std::int32_t>;

inline FramePixels read_frame(const bb_frames& frames, std::uint32_t frame) {
  if (frames.read_frame == nullptr) {
    const auto* first =
        static_cast<const std::int32_t*>(frames.pixels.host) + frame * frames.pixel_count;
    return {first, first + frames.pixel_count};
  }
  FramePixels pixels(frames.pixel_count);
  bb_text reason{};
  if (frames.read_frame(frames.reader, frame, pixels.data(), &reason) != BB_OK) {
    throw std::runtime_error(reason.text);
  }
  return pixels;
}

}  // namespace braggbench::reference
