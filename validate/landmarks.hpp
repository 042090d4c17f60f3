// The pixels at which ports tend to go wrong unnoticed by a uniform sample.
#pragma once

#include <cstdint>

#include "model/simulation.h"
#include "validate/oracle.hpp"

namespace braggbench {

// Each panel's corners, and a seeded choice from its first and last rows and columns.
Elements panel_edges(const bb_detector& detector, std::uint64_t seed);

// For each reciprocal lattice point near the Ewald sphere, the pixel that comes closest to it. It
// uses geometry alone, so a spot is checked even if the port left it out.
Elements predicted_spots(const bb_simulation& problem);

}  // namespace braggbench
