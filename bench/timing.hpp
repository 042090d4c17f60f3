// Times variants that have passed validation, process by process, until it is time to stop.
#pragma once

#include <optional>
#include <vector>

#include "bench/run.hpp"
#include "validate/port_validation.hpp"

namespace braggbench {

struct TimingOptions {
  std::optional<int> processes;  // else as many as `has_timed_enough` asks for
  double seconds = 1;            // to spend on each build of a variant
  double min_effect_percent = kDefaultMinEffectPercent;
  int least_samples = 3;  // in each process, unless they are long
  int most_samples = 30;
};

struct Contender {
  Target target;
  Result* result = nullptr;
};

// One build, or two in turn: A B A B, each time in a new process. If an output is wrong, or the
// port crashes or works outside `run`, its result gets that verdict and no times.
void time_in_turn(const std::vector<Contender>& contenders, Judge& judge,
                  const TimingOptions& options, double timeout_s);

// `levels` has the logarithm of each process's median or, for two builds, of each pair's ratio.
bool has_timed_enough(const std::vector<double>& levels, bool is_paired, double spent_seconds,
                      const TimingOptions& options);

}  // namespace braggbench
