// The crystal's lattice in the laboratory, from -cell, -mat and -misset.
#pragma once

#include <array>
#include <cstdint>

#include "datasets/geometry.hpp"
#include "datasets/recipe.hpp"

namespace braggbench {

struct OrientedCell {
  Matrix3d direct_A;          // rows a, b, c
  Matrix3d reciprocal_per_A;  // columns a*, b*, c*
};

OrientedCell orient_cell(const Recipe& recipe, InputContext& context);

// Na, Nb, Nc. A crystal size overrides the counts.
std::array<std::uint32_t, 3> count_cells(const Flags& flags, const OrientedCell& cell,
                                         InputContext& context);

// The least whole number not below x, where rounding error just above a whole number is ignored.
double whole_number_covering(double x);

}  // namespace braggbench
