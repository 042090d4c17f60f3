// Takes a variant's samples in a child process, through Google Benchmark.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "validate/port_validation.hpp"

namespace braggbench {

// For one process.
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
  Sampler(Target target, const Problem& problem, Judge& judge, const GuardedOutputs& outputs,
          const std::vector<std::uint8_t>& cache_filler, const SamplingPlan& plan);

  // Each sample uploads, runs and downloads afresh. Throws a PortError if any output is wrong.
  ProcessSamples sample_in_new_process();

 private:
  Fields sample_here(const PortSession& session, const bb_variant& variant);
  // Returns how many samples to take.
  [[nodiscard]] int warm_up(const std::function<void()>& sample) const;
  void require_right_outputs();

  Target target_;
  const Problem& problem_;
  Judge& judge_;
  const GuardedOutputs& outputs_;
  const std::vector<std::uint8_t>& cache_filler_;
  SamplingPlan plan_;
  std::set<std::string> right_hashes_;
  bool has_long_samples_ = false;  // as an earlier process found
};

}  // namespace braggbench
