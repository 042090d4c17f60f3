// The `detector` entries of a DIALS experiment list.
#pragma once

#include "datasets/expt_panel.hpp"
#include "datasets/json_node.hpp"

namespace braggbench::expt {

Detector read_detector(const JsonNode& node);

Vector3d read_vector(const JsonNode& node);
Vector3d read_direction(const JsonNode& node);

}  // namespace braggbench::expt
