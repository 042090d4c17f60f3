// nanoBragg's detector conventions: from flags and image headers to a panel in the laboratory.
#pragma once

#include <array>
#include <optional>

#include "experiment/nanobragg/flags.hpp"
#include "formats/images/smv.hpp"
#include "model/experiment.h"
#include "support/geometry.hpp"

namespace braggbench {

// Fills the flags that were not given from the headers of -img and -mask. Returns the mask.
std::optional<SmvImage> apply_image_headers(Flags& flags, InputContext& context);

struct DetectorFrame {
  Vector3d beam;  // b, the direction of travel
  Vector3d polar_axis;
  Vector3d spindle;
  bb_panel panel{};
  double distance_m = 0;                  // D', along the beam
  std::array<double, 2> beam_centre_m{};  // X and Y, as the convention means them
  double slow_side_m = 0;                 // as given, which need not be a whole number of pixels
};

DetectorFrame place_detector(const Flags& flags, InputContext& context);

// Completes a panel given by its origin and axes: unit axes, and a normal away from the sample.
bb_panel with_normal(bb_panel panel);

}  // namespace braggbench
