// What a crystal scatters at a fractional index: the structure factor F and the lattice factor L.
#pragma once

#include <vector>

#include "model/simulation.h"
#include "reference/experiment.hpp"

namespace braggbench::reference {

// Rows a, b, c in angstrom for every phi step and, within a step, every mosaic domain.
std::vector<Matrix3d> turned_cells(const bb_crystal& crystal);

// Of a Gaussian spot, L = N exp(-rho^2 / kGaussWidth).
inline constexpr double kGaussWidth = 0.63;

// A fractional (h, k, l), with how far rounding may have moved each component.
struct Index {
  Vector3d value;
  Vector3d error;
};

// h0 = ceil(h - 1/2)
inline Vector3d nearest_node(const Vector3d& index) { return (index.array() - 0.5).ceil(); }

// F^2 L^2
Estimate intensity(const bb_crystal& crystal, const bb_structure_factors& table, const Index& index,
                   const Rounding& rounding);

// Whether the index is within the spot's cutoff, where L is not 0.
Condition is_in_spot(const bb_crystal& crystal, const Index& index, const Rounding& rounding);

}  // namespace braggbench::reference
