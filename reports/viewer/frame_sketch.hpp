// What the pictures of spot finding and of integration share: one frame, under their overlays.
#pragma once

#include <cstdint>
#include <vector>

#include "reports/viewer/sketch.hpp"
#include "reports/viewer/subjects.hpp"

namespace braggbench::viewer {

struct FramePlace {
  std::uint32_t frame = 0;
  Picture::Place place;
};

class FrameSketch : public Sketch {
 public:
  FrameSketch(const Subject& subject, const bb_frames& frames);

  // The reference solves all frames at once, or is left out.
  [[nodiscard]] bool affords_reference() const { return affords_reference_; }

  // Draws the frame of the first wrong place, with rings at those on it. With none wrong it draws
  // the frame of `otherwise`. Returns the frame's number.
  std::uint32_t draw_frame(const std::vector<FramePlace>& wrong, const FramePlace& otherwise);

 private:
  const bb_frames& frames_;
  bool affords_reference_;
};

// A port's output as an index below `count`, or else `count`.
inline std::uint32_t index_below(double value, std::uint32_t count) {
  return value >= 0 && value < count ? static_cast<std::uint32_t>(value) : count;
}

}  // namespace braggbench::viewer
