// Problems for the kernel "indexing".
#pragma once

#include <span>

#include "model/indexing.hpp"
#include "support/geometry.hpp"

namespace braggbench {

// The rows are a, b and c.
Matrix3d matrix_of(const CellAxes& axes_A);
CellAxes axes_of(const Matrix3d& cell_A);

// At which chance indexes 1.4% of spots, or fewer if one axis is far longer than the others.
double usual_tolerance_per_A(const Matrix3d& reduced_cell_A);

// Without a frame as yet. Its cell is the reduced form of this primitive one.
Indexing lattice_problem(const Matrix3d& cell_A, std::uint32_t max_lattices);
void add_frame(Indexing& problem, std::span<const Vector3d> spots_per_A);

// Throws an InputError that names the first promise of model/indexing.h that it breaks.
void require_valid(const Indexing& problem);

}  // namespace braggbench
