// The work that our tuned algorithm for each kernel cannot avoid, counted from its source. What
// depends on the data, such as the samples that survive a cull, counts as nothing.
#pragma once

#include "model/port.h"
#include "model/problem.hpp"
#include "runtime/status.hpp"

namespace braggbench {

bb_operations simulation_work(const Problem& problem, Precision precision);
bb_operations background_work(const Problem& problem, Precision precision);
bb_operations noise_work(const Problem& problem, Precision precision);
bb_operations direct_sum_work(const Problem& problem, Precision precision);
bb_operations spot_finding_work(const Problem& problem, Precision precision);
bb_operations integration_work(const Problem& problem, Precision precision);
bb_operations reciprocal_map_work(const Problem& problem, Precision precision);
bb_operations fft_work(const Problem& problem, Precision precision);

}  // namespace braggbench
