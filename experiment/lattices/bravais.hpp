// The Bravais lattices that a cell comes near to.
#pragma once

#include <optional>

#include "experiment/lattices/crystal_symmetry.hpp"

namespace braggbench {

// The same lattice in its Niggli cell, right-handed.
Matrix3d niggli_reduced(const Matrix3d& cell_A);

struct BravaisSetting {
  std::string symbol;       // such as "tP"
  std::string space_group;  // the lowest with that lattice and without a mirror
  int order;                // of the lattice's rotations
  double obliquity_deg;     // the largest of its twofold axes, after Le Page (1982)
  Matrix3d from_reduced;    // times the reduced cell, it gives the conventional one
};

// The most symmetric first, and last the reduced cell itself.
std::vector<BravaisSetting> bravais_settings(const Matrix3d& niggli_cell_A);

// A cell of that lattice which suits the group in its setting, if there is one.
std::optional<Matrix3d> cell_for(const CrystalSymmetry& symmetry, const Matrix3d& niggli_cell_A);

}  // namespace braggbench
