// The parts of the kernel "simulation" that have files of their own.
#pragma once

#include "datasets/draws.hpp"
#include "model/simulation.hpp"
#include "validate/diagnosis/simplify.hpp"

namespace braggbench {

namespace random {
Simulation draw_simulation(Draws& draws);
}  // namespace random

Simplifications<Simulation> simplifications_of(const Simulation& data);

}  // namespace braggbench
