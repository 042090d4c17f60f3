#include "reports/time_interval.hpp"

#include <algorithm>
#include <cmath>

#include "bench/statistics.hpp"

namespace braggbench {

Repetitions::Repetitions(const Timing& timing) : seconds(timing.main_seconds()) {
  const std::vector<double> levels = process_levels(seconds, timing.sample_process);
  if (levels.size() < 2) return;
  is_of_one_process = false;
  seconds.clear();
  for (const double level : levels) seconds.push_back(std::exp(level));
}

std::optional<TimeInterval> interval_of(const Timing& timing) {
  constexpr double kRisk = 0.05;
  if (timing.main_seconds().empty()) return std::nullopt;
  const Repetitions repetitions(timing);
  const double middle = median(timing.main_seconds());
  TimeInterval time{middle, middle, middle, repetitions.seconds.size(),
                    repetitions.is_of_one_process};
  if (time.repetitions < 2) return time;
  std::vector<double> logs = repetitions.seconds;
  std::transform(logs.begin(), logs.end(), logs.begin(), log_seconds);
  const Ratio seconds = trimmed_mean(logs).ratio(kRisk);
  time.low_s = std::min(middle, seconds.low);
  time.high_s = std::max(middle, seconds.high);
  return time;
}

}  // namespace braggbench
