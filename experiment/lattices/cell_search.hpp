// Finds the cell of a lattice from its spots alone. docs/processing.md gives the method.
#pragma once

#include <optional>

#include "reference/lattices.hpp"

namespace braggbench {

// A reduced cell as it lies among the spots, if one explains far more of them than chance would.
std::optional<Eigen::Matrix3d> search_cell(const reference::Spots& spots_per_A,
                                           std::optional<double> longest_axis_A);

// The evidence for a lattice, at the tolerance that makes that greatest. So it can be compared
// between cells: one of twice the volume needs twice the luck for each spot.
double best_evidence(const Eigen::Matrix3d& reduced_cell_A, const reference::Spots& spots_per_A);

// Those that lie no nearer than that to an earlier one.
reference::Spots thinned(const reference::Spots& spots_per_A, double distance_per_A);

// That cell, or a fraction of it that explains the spots better.
Eigen::Matrix3d primitive_cell(const Eigen::Matrix3d& reduced_cell_A, reference::Spots spots_per_A);

}  // namespace braggbench
