// A picture of where an output is wrong.
#pragma once

#include <string>

#include "validate/diagnosis/evidence.hpp"

namespace braggbench {

// A PNG of the stacked panels, or of other outputs in rows. docs/validate.md gives the colours.
std::string difference_png(const Evidence& evidence);

}  // namespace braggbench
