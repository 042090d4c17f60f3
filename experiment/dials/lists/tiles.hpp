// The groups of panels at one level of a detector's hierarchy, which move as rigid bodies.
#pragma once

#include "experiment/dials/lists/entries.hpp"

namespace braggbench::expt {

using Motion = Eigen::Isometry3d;  // in the laboratory, in mm

struct Tile {
  std::string name;
  std::vector<std::uint32_t> panels;
  Json::json_pointer node;  // in the detector's model
  Motion parent;            // from the coordinates of that node's parent to the laboratory
};

// Gives the model a hierarchy if it has none. Level 0 is the whole detector, and a panel that lies
// higher than the level is a tile of its own. It is an InputError if no panel lies so deep.
std::vector<Tile> tiles_at(Json& detector, std::uint32_t level);

void move_tile(Json& detector, const Tile& tile, const Motion& motion);

Vector3d centre_mm(const Tile& tile, const Detector& detector);

// A turn about the pivot, by the length of `turn_rad`, and then a shift.
Motion motion_of(const Vector3d& shift_mm, const Vector3d& turn_rad, const Vector3d& pivot_mm);
Matrix3d turn_by(const Vector3d& turn_rad);

}  // namespace braggbench::expt
