// Where the nanobragg or cctbx model gives another image than the physical one, since it copies a
// shortcut of its program. docs/simulate.md lists them.
#pragma once

#include <string>
#include <vector>

#include "experiment/nanobragg/exposure.hpp"
#include "experiment/nanobragg/recipe.hpp"
#include "model/simulation.hpp"

namespace braggbench {

// A sentence for each that applies to this exposure.
std::vector<std::string> shortcuts_taken(const Recipe& recipe,
                                         const std::vector<ListedSource>& sources,
                                         const Exposure& exposure);

// Warns where a peer's own image would differ from its model here. docs/simulate.md describes the
// three faults that depend on loop order, which no model copies.
void warn_of_peer_faults(const Recipe& recipe, const Simulation& simulation, InputContext& context);

}  // namespace braggbench
