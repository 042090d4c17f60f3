// What differs between two runs, other than their results. Each is named as "what: old -> new".
#pragma once

#include <string>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

// What either run does not record is left out.
std::vector<std::string> machine_differences(const Run& before, const Run& after);
// Compiler, flags, device, driver and threads.
std::vector<std::string> port_differences(const Run& before, const Run& after,
                                          const std::string& port);

}  // namespace braggbench
