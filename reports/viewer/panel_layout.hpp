// Where a detector's panels lie in a picture.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/frames.h"
#include "reports/viewer/picture.hpp"

namespace braggbench::viewer {

// Projected along their mean normal, in units of the first panel's pixels and with its fast axis to
// the right and its slow axis down. Nothing if that would squash a panel.
std::optional<std::vector<Picture::Panel>> project_panels(std::span<const bb_frame_panel> panels);

// In rows, in the order of their numbers.
std::vector<Picture::Panel> tile_panels(std::span<const bb_frame_panel> panels);

}  // namespace braggbench::viewer
