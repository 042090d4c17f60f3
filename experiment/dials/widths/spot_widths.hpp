// Estimates how far spots reach, where a list does not say so, or says too little.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "experiment/dials/recording.hpp"
#include "experiment/dials/widths/spot_search.hpp"

namespace braggbench::expt {

// Fills in the widths that are NaN, in those of `experiments` that are on the recording.
// Returns a message for each such lattice, with the values.
std::vector<std::string> estimate_spot_widths(const Recording& recording, const SpotSearch& search,
                                              std::span<Experiment> experiments);

// A profile has one rocking width for all resolutions. Where a sweep's spots are seen to widen with
// d, this gives them the room that they need. It returns a message for each such lattice.
std::vector<std::string> widen_profiles(const Recording& recording, const SpotSearch& search,
                                        std::span<Experiment> experiments);

}  // namespace braggbench::expt
