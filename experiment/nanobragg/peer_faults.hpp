// Warnings for where a peer's own image would differ from its model here. docs/simulate.md
// describes the three faults that depend on loop order, which no model copies.
#pragma once

#include "experiment/nanobragg/recipe.hpp"
#include "model/simulation.hpp"

namespace braggbench {

void warn_of_peer_faults(const Recipe& recipe, const Simulation& simulation, InputContext& context);

}  // namespace braggbench
