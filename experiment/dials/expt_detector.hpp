// The `detector` entries of a DIALS experiment list.
#pragma once

#include "experiment/dials/expt_distortion.hpp"
#include "experiment/dials/expt_panel.hpp"
#include "formats/text/json_node.hpp"

namespace braggbench::expt {

// `distortions` are those of its imageset.
Detector read_detector(const JsonNode& node, const Distortions& distortions);

Vector3d read_vector(const JsonNode& node);
Vector3d read_direction(const JsonNode& node);

}  // namespace braggbench::expt
