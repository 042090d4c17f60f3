// Where the nanobragg or cctbx model gives another image than the physical one, since it copies a
// shortcut of its program. docs/simulate.md lists them.
#pragma once

#include <string>
#include <vector>

#include "experiment/nanobragg/exposure.hpp"

namespace braggbench {

// A sentence for each that applies to this exposure.
std::vector<std::string> shortcuts_taken(const Recipe& recipe,
                                         const std::vector<ListedSource>& sources,
                                         const Exposure& exposure);

}  // namespace braggbench
