// The crystal's lattice in the laboratory, from -cell, -mat and -misset.
#pragma once

#include <array>
#include <cstdint>

#include "experiment/nanobragg/recipe.hpp"
#include "support/geometry.hpp"

namespace braggbench {

struct OrientedCell {
  Matrix3d direct_A;          // rows a, b, c
  Matrix3d reciprocal_per_A;  // columns a*, b*, c*
};

OrientedCell orient_cell(const Recipe& recipe, InputContext& context);

// Na, Nb, Nc. A crystal size overrides the counts.
std::array<std::uint32_t, 3> count_cells(const Recipe& recipe, const OrientedCell& cell,
                                         InputContext& context);

// The length of a cell vector. That of -cell is taken as given, free of the rotations' rounding.
double edge_m(const Flags& flags, int axis, const Vector3d& edge_A);

// Rounds up, to at least 1, a count that the user did not give with `flag`. Round inputs often
// make it a whole number, so that its last bit decides what nanoBragg.c takes.
double round_up_count(double count, Model model, std::string_view flag, InputContext& context);

}  // namespace braggbench
