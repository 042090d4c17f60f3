// The promises that the headers in model/ make to a port, for the problems that a caller of the
// library can make or change. Each function throws an InputError that names the first one broken.
#pragma once

#include <optional>

#include "model/background.hpp"
#include "model/direct_sum.hpp"
#include "model/simulation.hpp"
#include "model/spot_finding.hpp"
#include "support/input_error.hpp"

namespace braggbench {

inline void insist(bool holds, std::string_view rule) {
  if (!holds) reject("{}", rule);
}

inline void require_positive(std::optional<double> value, std::string_view name) {
  if (value && !(*value > 0 && *value < 1e9))
    reject("{} must be above 0 and below 1e9, not {}", name, *value);
}

void require_valid(const Simulation& simulation);
// The one rule of a simulation that a new cell can break.
void require_bounded_indices(const bb_crystal& crystal, const Beam& beam);
void require_valid(const Background& background);
void require_valid(const DirectSum& sum);
void require_valid(const Frames& frames);
void require_valid(const SpotCriteria& criteria);
void require_valid(const SpotFinding& search);

}  // namespace braggbench
