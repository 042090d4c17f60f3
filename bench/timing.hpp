// Times a variant that has passed validation, through Google Benchmark.
#pragma once

#include "bench/run.hpp"
#include "validate/port_validation.hpp"

namespace braggbench {

struct TimingOptions {
  int processes = 1;
  double seconds = 1;  // to spend on samples in each process, within the limits below
  int least_samples = 3;
  int most_samples = 30;
};

// Each sample uploads, runs and downloads afresh. Every output is judged; if one
// is wrong, or the port crashes, the result gets that verdict and no times.
void time_target(const Target& target, const Problem& problem, Judge& judge,
                 const TimingOptions& options, double timeout_s, Result& result);

}  // namespace braggbench
