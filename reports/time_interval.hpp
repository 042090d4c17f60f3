// How well one result's time is known.
#pragma once

#include <optional>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

// Samples of one process are not independent, so each process counts once, with its median. If
// there was only one, these are its samples.
struct Repetitions {
  explicit Repetitions(const Timing& timing);

  std::vector<double> seconds;
  bool is_of_one_process = true;
};

// At 95%, from the repetitions of `main_seconds`, and widened if need be to hold the median.
struct TimeInterval {
  double low_s = 0;
  double median_s = 0;
  double high_s = 0;
  std::size_t repetitions = 0;  // with one, there is no interval
  bool is_of_one_process = true;
};

std::optional<TimeInterval> interval_of(const Timing& timing);

}  // namespace braggbench
