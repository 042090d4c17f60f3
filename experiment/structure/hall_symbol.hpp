// Space groups as DIALS names them.
#pragma once

#include <functional>
#include <string>

#include "experiment/structure/hkl.hpp"

namespace braggbench {

bool is_hall_symbol(const std::string& symbol);

// Tells whether an index is systematically absent.
std::function<bool(const Miller&)> absence_rule(const std::string& hall_symbol);

}  // namespace braggbench
