// What the wrong elements of an output have in common.
#pragma once

#include <string>
#include <vector>

#include "validate/diagnosis/evidence.hpp"

namespace braggbench {

// A sentence for each pattern of docs/validate.md that the evidence shows.
std::vector<std::string> find_patterns(const Evidence& evidence);

}  // namespace braggbench
