// Which runs of a long history a report shows in full.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

// Those that hold the latest verdict or time of some case and variant on their machine. The
// runs of an old revision count as early, whenever they were made.
struct CurrentRuns {
  // The runs are oldest first, and must outlive it.
  explicit CurrentRuns(std::span<const Run> runs);

  std::vector<const Run*> shown;  // each machine's last run, then the others; newest first
  std::string note;               // says what is left out, if anything
};

}  // namespace braggbench
