// Finds work that a port does outside `run`, where the kernel's time would not show it.
// docs/track-speed.md describes each comparison.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "validate/trial.hpp"

namespace braggbench {

// In the port's process. `solutions` holds the times of ordinary ones, of which the first is a
// warm-up. It calls `on_progress` after each measurement, and throws a PortError with the cause.
void require_honest_steps(const PortSession& session, const bb_variant& variant,
                          const Problem& problem, std::span<const StepSeconds> solutions,
                          std::uint64_t seed, const std::function<void()>& on_progress);

}  // namespace braggbench
