// Results as rows for a terminal, printed one by one as they come.
#pragma once

#include <string>

#include "bench/run.hpp"

namespace braggbench {

struct TableLayout {
  bool with_times = false;
  bool with_process_times = false;

  [[nodiscard]] std::string heading() const;
  // A second line gives the reason for anything but a pass.
  [[nodiscard]] std::string row(const Result& result) const;
};

}  // namespace braggbench
