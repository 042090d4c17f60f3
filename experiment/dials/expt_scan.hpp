// What a DIALS experiment list says about a sweep: its scan, and the models that vary along it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "experiment/dials/expt_file.hpp"
#include "formats/text/json_node.hpp"

namespace braggbench::expt {

// It turns the crystal by S R(axis, phi) F.
struct Goniometer {
  Vector3d axis;
  Matrix3d fixed = Matrix3d::Identity();    // F
  Matrix3d setting = Matrix3d::Identity();  // S
};

Goniometer read_goniometer(const JsonNode& node);

ImageRange read_image_range(const JsonNode& scan);

// The start and the step, in degrees. A scan of stills has no step.
std::vector<double> read_oscillation(const JsonNode& scan, std::int64_t frame_count);

// Empty if none of the three models varies. Those that do not are taken from `sweep`.
std::vector<Pose> read_scan_points(const JsonNode& crystal, const JsonNode& beam,
                                   const JsonNode& goniometer, const Experiment& sweep);

// Empty if the scan names none for the experiment with this identifier.
std::vector<FrameRange> read_valid_ranges(const JsonNode& scan, const std::string& identifier,
                                          ImageRange images);

// Sets the scan's sigma_m, if the profile has one.
void read_rocking_width(const JsonNode& profile, std::int64_t frame_count, Scan& scan);

}  // namespace braggbench::expt
