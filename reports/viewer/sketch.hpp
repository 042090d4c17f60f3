// A picture while it is drawn. However large the detector, its layers have a bounded number of
// dots.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/frames.h"
#include "reports/viewer/picture.hpp"

namespace braggbench::viewer {

inline std::uint8_t level_of(Ink ink) { return static_cast<std::uint8_t>(ink); }

class Sketch {
 public:
  using LevelOf = std::function<std::uint8_t(std::uint64_t element)>;

  explicit Sketch(std::vector<bb_frame_panel> panels);

  // The centre of the pixel.
  [[nodiscard]] Picture::Place place_of(std::uint64_t element) const;

  // These come before any layer. The first adds a window if the whole cannot show every pixel. The
  // second always does, with at most `most_pixels`, and returns their elements in order.
  void focus_on(const Picture::Place& place);
  Elements open_window(const Picture::Place& place, double most_pixels);

  void add_layer(unsigned panes, const LevelOf& level);
  void add_window_layer(unsigned panes, const LevelOf& level);
  // Places that are far from any panel are dropped.
  void add_marks(unsigned panes, Ink ink, std::vector<Picture::Place> places);

  Picture picture;

 private:
  std::string draw(const Picture::Sheet& sheet, const LevelOf& level);

  std::vector<bb_frame_panel> panels_;
};

}  // namespace braggbench::viewer
