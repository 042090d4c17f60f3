// The parts of the kernel "simulation" that have files of their own.
#pragma once

#include "datasets/draws.hpp"
#include "model/simulation.h"
#include "model/simulation.hpp"
#include "validate/diagnosis/simplify.hpp"
#include "validate/oracle.hpp"

namespace braggbench {

namespace random {
Simulation draw_simulation(Draws& draws);
}  // namespace random

Simplifications<Simulation> simplifications_of(const Simulation& data);

// For each reciprocal lattice point near the Ewald sphere, the pixel that comes closest to it. It
// uses geometry alone, so a spot is checked even if the port left it out.
Elements predicted_spots(const bb_simulation& problem);
Simulation copy_of(const bb_simulation& view);

}  // namespace braggbench
