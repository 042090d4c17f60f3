// Spots and reflections from a port, for `integrate`. Both rethrow the error of a frame's reader.
#pragma once

#include <vector>

#include "model/integration.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

FoundSpots find_spots(const WorkingPort& port, const SpotFindingProblem& problem);
std::vector<bb_reflection> integrate(const WorkingPort& port, const IntegrationProblem& problem);

}  // namespace braggbench
