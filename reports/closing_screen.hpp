// What matters of a long run, on one screen of a terminal.
#pragma once

#include <string>

#include "bench/run.hpp"

namespace braggbench {

// Each port's verdicts, what needs attention, and the best times, in at most 22 lines. Empty if
// the run's own table fits a screen.
std::string closing_screen(const Run& run);

}  // namespace braggbench
