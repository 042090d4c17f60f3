// Results as rows for a terminal, printed one by one as they come.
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

}  // namespace braggbench
