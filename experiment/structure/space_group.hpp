// Space groups and their use on indices.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "experiment/structure/atomic_model.hpp"
#include "experiment/structure/hkl.hpp"
#include "experiment/structure/stated_symmetry.hpp"

namespace braggbench {

// Columns a, b, c, with a along x and b in the xy plane. `source` is named if the cell is
// impossible.
Matrix3d orthogonalising_matrix(const std::array<double, 6>& cell, const std::string& source);

// A cell with its symmetry and no atoms. `source` is named if the two contradict each other.
AtomicModel empty_model(const std::array<double, 6>& cell, const StatedSymmetry& stated,
                        const std::string& source, InputContext& context);

// Whether Friedel's law holds: no atom has an f''.
bool obeys_friedel(const Structure& structure);

// The asymmetric unit to `dmin_A`, without (0, 0, 0) and absences. Unless Friedel's law holds, each
// acentric index is followed by its opposite.
std::vector<FractionalIndex> unique_indices(const AtomicModel& model, double dmin_A);

// With all symmetry mates, and Friedel mates if the law holds. Those given come last, so they win.
std::vector<Reflection> expand_to_p1(const Structure& structure,
                                     const std::vector<Reflection>& given);

}  // namespace braggbench
