// Puts a case into nanoBragg's flags, for the programs that take those.
#pragma once

#include <optional>

#include "datasets/case_file.hpp"
#include "validate/port_validation.hpp"

namespace braggbench {

// Nothing if the flags cannot say what the case does.
std::optional<CaseFlags> flags_of(const Case& source, const Problem& problem);

}  // namespace braggbench
