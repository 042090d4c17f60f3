// The pixels at which a simulation can go wrong unnoticed by a uniform sample.
#pragma once

#include "model/simulation.h"
#include "validate/oracle.hpp"

namespace braggbench {

// For each reciprocal lattice point near the Ewald sphere, the pixel that comes closest to it. It
// uses geometry alone, so a spot is checked even if the port left it out.
Elements predicted_spots(const bb_simulation& problem);

}  // namespace braggbench
