// The map's kernel knows only regular panels. So a panel with dx and dy maps is cut into tiles,
// each of which is a regular panel, moved by the offset that its pixels share.
#pragma once

#include <cstdint>
#include <vector>

#include "experiment/dials/expt_panel.hpp"
#include "model/frames.hpp"

namespace braggbench::expt {

struct ShiftedTile {
  std::uint32_t panel = 0;
  Rectangle pixels;
  Vector2d offset_px = Vector2d::Zero();
  double error_px = 0;  // no dx or dy of its pixels is further from that
};

// The worst tile is cut until none has an error, or there are as many as a frame may have panels.
// An error of over half a pixel is then refused. A panel without a distortion is one tile.
std::vector<ShiftedTile> cut_into_tiles(const Detector& detector);

// From those of the detector's own panels, to those with a panel for each tile.
FrameLayout tiled_layout(const FrameLayout& layout, const std::vector<ShiftedTile>& tiles);
FrameReader tiled_reader(const FrameLayout& layout, FrameReader reader,
                         std::vector<ShiftedTile> tiles);

}  // namespace braggbench::expt
