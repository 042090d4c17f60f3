// Refines a lattice against the spots of one still, or of the sweeps of one crystal.
// docs/processing.md gives the method.
#pragma once

#include "experiment/refinement/spotted.hpp"

namespace braggbench::expt {

using CaptureGroup = std::vector<Spotted*>;

// Adds it to each member's lattices, with those spots that fit it and no earlier one. The first
// lattice of sweeps also moves their detectors and their beam. Returns false, and changes nothing,
// if too few spots fit or it repeats an earlier lattice.
bool add_refined_lattice(const CaptureGroup& group, const Matrix3d& direct_A,
                         const CrystalSymmetry& symmetry);

// The sum of squared misses, in pixels, of the first lattice's spots under another symmetry.
// `change` times its cell is the cell for that.
double squared_misses_under(const CaptureGroup& group, const Matrix3d& change,
                            const CrystalSymmetry& symmetry);

}  // namespace braggbench::expt
