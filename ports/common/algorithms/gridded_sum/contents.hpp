// What the plan of a grid must know of a cell's atoms and its symmetry.
#pragma once

#include <vector>

#include "ports/common/algorithms/direct_sum/baseline.hpp"

namespace braggbench::ports {

// Here a B is that of one Gaussian of one atom: its own, or one of a tensor's, plus the form
// factor's b.
struct CellContents {
  CellContents(const bb_direct_sum& problem, double most_s_squared);

  double least_b_A2;
  double most_b_A2;
  double mean_widest_b_A2 = 0;
  double weight = 0;  // the sum over atoms of |q| times the moduli of their form factor's parts
  // The sum of |q f D| is at least this share of the weight, at all resolutions of the problem.
  double least_share = 0;
  double anisotropic_share = 0;
  bool has_imaginary_part = false;
};

// Whether each operator takes whole indices to whole ones of the same length, to this relative
// error in its square.
bool has_rigid_symmetry(const bb_direct_sum& problem, double tolerance);

}  // namespace braggbench::ports
