// Decides whether one step takes longer than another, also on a machine that is busy.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "support/lap_timer.hpp"

namespace braggbench {

struct Excess {
  double suspect_s;
  double control_s;
};

// Measures both in turn. A disturbance only ever adds time, so one suspect that is near the
// control's best acquits. It is convicted only if its best time is over twice the control's worst
// of 8, upper quartile of 16 or median of 32. Were both alike, disturbances could do that at most
// once in 30,000 times.
inline std::optional<Excess> evident_excess(const std::function<double()>& suspect,
                                            const std::function<double()>& control) {
  constexpr double kLeastExcessSeconds = 1e-4;
  constexpr double kPatienceSeconds = 0.2;  // a disturbance is small beside so long a round
  const LapTimer timer;
  const auto exceeds = [](double seconds, double allowed_s) {
    return seconds > 2 * allowed_s + kLeastExcessSeconds;
  };
  double best_s = INFINITY;
  std::vector<double> controls;
  for (const auto& [rounds, quantile] : {std::pair{8U, 1.0}, {16U, 0.75}, {32U, 0.5}}) {
    while (controls.size() < rounds) {
      controls.push_back(control());
      best_s = std::min(best_s, suspect());
      std::sort(controls.begin(), controls.end());
      const bool knows_control = controls.size() >= 4 || timer.seconds() > kPatienceSeconds;
      if (!exceeds(best_s, knows_control ? controls.front() : 0)) return std::nullopt;
    }
    if (exceeds(best_s, controls[static_cast<std::size_t>(std::ceil(quantile * (rounds - 1)))]))
      return Excess{best_s, controls[rounds / 2]};
  }
  return std::nullopt;
}

}  // namespace braggbench
