// Takes each selected case through each selected port: validates, and times what passes.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bench/expectations.hpp"
#include "bench/run.hpp"
#include "bench/selection.hpp"
#include "bench/timing.hpp"

namespace braggbench {

struct HarnessOptions {
  Selection selection;
  JudgeOptions judge;
  std::optional<TimingOptions> timing;
  std::optional<Expectations> expectations{};
};

struct HarnessEvents {
  std::function<void(const std::string&)> on_note;
  std::function<void(const std::string&)> on_progress;
  std::function<void(const Result&)> on_result;
  // Before the result is timed and recorded. It may add to the result's diagnosis.
  // The judge is that of the case's own problem.
  std::function<void(const Target&, Judge&, const Validation&, Result&)> on_validated;
};

struct HarnessOutcome {
  Run run;
  Run base;                                      // of the earlier builds, if the selection has any
  std::vector<std::string> idle_required_ports;  // that passed nothing
};

// A record that holds the present time and this build, and as yet no machine, port or result.
Run start_run(std::uint64_t sample_seed);

HarnessOutcome run_harness(const HarnessOptions& options, const HarnessEvents& events);

// The standard cases, and their smaller versions, also have a limit on their relative L2 error.
inline bool has_l2_limit(const Case& source) {
  return source.is_in("standard") || source.is_in("cpu") || source.is_in("gpu");
}

}  // namespace braggbench
