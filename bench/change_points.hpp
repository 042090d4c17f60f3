// Steps and slow drift in a series of logarithms of times. docs/track-speed.md gives the method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "bench/statistics.hpp"

namespace braggbench {

inline constexpr std::size_t kShortestLevel = 3;  // fewer runs are a bad night, not a change

struct LevelStep {
  std::size_t first = 0;  // the first value at the new level
  LogEstimate size;
};

// A stretch between steps, and the ends of the line through it. They are equal unless it drifts.
struct LevelStretch {
  std::size_t first = 0;
  std::size_t last = 0;
  double first_level = 0;
  double last_level = 0;
};

struct Segmentation {
  std::vector<LevelStep> steps;
  std::vector<LevelStretch> stretches;  // one more than the steps, unless there are no values
};

// `risk` is the chance of finding anything in mere noise. Changes below `least_size` are left out.
Segmentation segment_series(std::span<const double> values, double least_size, double risk);

// The last values of a stretch, if all of them lie on one side of the others' level, and further
// from it than the least size and than noise explains. They may be too few to prove a step.
struct Departure {
  std::size_t count = 0;
  double size = 0;
};
std::optional<Departure> find_departure(std::span<const double> values, double least_size);

}  // namespace braggbench
