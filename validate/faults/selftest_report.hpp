// The outcomes of a selftest, as a table and as JSON.
#pragma once

#include <string>
#include <vector>

#include "validate/faults/selftest.hpp"

namespace braggbench {

std::string selftest_heading();
// A line for each catch, and one for an escape.
std::string selftest_rows(const FaultOutcome& outcome);
std::string selftest_json(const std::vector<FaultOutcome>& outcomes);

}  // namespace braggbench
