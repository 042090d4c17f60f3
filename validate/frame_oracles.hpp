// What the judge expects of the kernels that analyse frames.
#pragma once

#include <vector>

#include "model/problem.hpp"
#include "validate/oracle.hpp"

namespace braggbench {

std::vector<Oracle> spot_finding_oracles(const Problem& problem);
std::vector<Oracle> integration_oracles(const Problem& problem);

}  // namespace braggbench
