// Space groups and their use on indices.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "datasets/atomic_model.hpp"
#include "datasets/hkl.hpp"

namespace braggbench {

// A cell with its symmetry and no atoms. `source` is named if the two contradict each other.
AtomicModel empty_model(const std::array<double, 6>& cell, const std::string& symbol,
                        const std::string& source, InputContext& context);

// By its number in the International Tables, from 1 to 230.
std::vector<bb_operator> operators_of_group(int number);

// Whether Friedel's law holds: no atom has an f''.
bool obeys_friedel(const Structure& structure);

// The asymmetric unit to `dmin_A`, without (0, 0, 0) and absences. Unless Friedel's law holds, each
// acentric index is followed by its opposite.
std::vector<FractionalIndex> unique_indices(const AtomicModel& model, double dmin_A);

// With all symmetry mates, and Friedel mates if the law holds. Those given come last, so they win.
std::vector<Reflection> expand_to_p1(const Structure& structure,
                                     const std::vector<Reflection>& given);

}  // namespace braggbench
