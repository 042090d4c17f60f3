// Results for a terminal: rows that are printed as they come, and a closing screen.
#pragma once

#include <string>

#include "bench/run.hpp"

namespace braggbench {

struct TableLayout {
  bool with_times = false;
  bool with_process_times = false;

  [[nodiscard]] std::string heading() const;
  // Further lines give the reason for anything but a pass, and what disturbed the timing.
  [[nodiscard]] std::string row(const Result& result) const;
};

// Each port's verdicts, what needs attention, and the best times, in at most 22 lines. Empty if
// the run's own table fits a screen.
std::string closing_screen(const Run& run);

}  // namespace braggbench
