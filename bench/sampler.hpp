// Takes a variant's samples in a child process, through Google Benchmark.
#pragma once

#include <cstdint>
#include <vector>

#include "support/lap_timer.hpp"
#include "validate/port_validation.hpp"

namespace braggbench {

// How many samples one child process takes.
struct SamplingPlan {
  double seconds = 0;  // to fill with samples, within the counts below
  int least_samples = 0;
  int least_long_samples = 0;  // instead, if each takes over a tenth of a second
  int most_samples = 0;
  double timeout_s = 0;
};

struct ProcessSamples {
  std::vector<double> kernel_seconds;
  std::vector<double> end_to_end_seconds;
  std::vector<DeviceFunction> functions;
  double probe_seconds = 0;  // the median of `time_probe_loop`
  double waited_seconds = 0;
  double elapsed_seconds = 0;
  bool cold_cache = false;
};

class Sampler {
 public:
  // All that it refers to must outlive it. With a filler, the caches are swept before each run.
  Sampler(Target target, Judge& judge, const GuardedOutputs& outputs,
          const std::vector<std::uint8_t>& cache_filler, const SamplingPlan& plan);

  // Each sample uploads, runs and downloads a new sibling of the judge's problem. Throws a
  // PortError if any output is wrong, or if the port works outside `run`. A program gives one
  // sample.
  ProcessSamples sample_in_new_process();

 private:
  class InChild;

  ProcessSamples sample_program();
  void judge_sample(std::uint64_t sibling_seed);

  Target target_;
  Judge& judge_;
  const GuardedOutputs& outputs_;
  const std::vector<std::uint8_t>& cache_filler_;
  SamplingPlan plan_;
  bool is_first_process_ = true;
  bool has_long_samples_ = false;  // as an earlier process found
  LapTimer age_;
  double witnessing_seconds_ = 0;  // spent on samples whose every element was looked at
};

}  // namespace braggbench
