// Estimates what a list that has only been indexed or refined lacks: how far its spots reach.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "datasets/recording.hpp"
#include "datasets/spot_search.hpp"

namespace braggbench::expt {

// Fills in the widths that are NaN, in those of `experiments` that are on the recording.
// Returns a message for each such lattice, with the values.
std::vector<std::string> estimate_spot_widths(const Recording& recording, const SpotSearch& search,
                                              std::span<Experiment> experiments);

bool lacks_spot_widths(const Recording& recording);

}  // namespace braggbench::expt
