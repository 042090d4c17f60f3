// The elements at which ports tend to go wrong unnoticed by a uniform sample.
#pragma once

#include <cstdint>

#include "model/direct_sum.h"
#include "model/simulation.h"
#include "validate/oracle.hpp"

namespace braggbench {

// Each panel's corners, and a seeded choice from its first and last rows and columns.
Elements panel_edges(const bb_detector& detector, std::uint64_t seed);

// For each reciprocal lattice point near the Ewald sphere, the pixel that comes closest to it. It
// uses geometry alone, so a spot is checked even if the port left it out.
Elements predicted_spots(const bb_simulation& problem);

// Both parts of the first and last structure factors, and of those nearest to whole indices.
Elements ends_and_peaks(const bb_direct_sum& problem);

}  // namespace braggbench
