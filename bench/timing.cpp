#include "bench/timing.hpp"

#include <cmath>
#include <list>

#include "bench/cache_sweep.hpp"
#include "bench/disturbances.hpp"
#include "bench/sampler.hpp"
#include "support/lap_timer.hpp"

namespace braggbench {
namespace {

struct ProcessCounts {
  std::size_t least;
  std::size_t planned;  // the time is shared among so many
  std::size_t most;
};

// Alone, more processes soon stop helping, since the next run meets another state of the machine.
// Pairs are kept short, so that both builds meet the same one.
ProcessCounts process_counts(bool is_paired, const TimingOptions& options) {
  if (!options.processes) return is_paired ? ProcessCounts{6, 50, 1000} : ProcessCounts{4, 10, 10};
  const auto count = static_cast<std::size_t>(*options.processes);
  return {count, count, count};
}

// What one build's processes have measured so far.
class TimingRecord {
 public:
  void add(const ProcessSamples& process) {
    timing_.kernel_seconds.insert(timing_.kernel_seconds.end(), process.kernel_seconds.begin(),
                                  process.kernel_seconds.end());
    timing_.end_to_end_seconds.insert(timing_.end_to_end_seconds.end(),
                                      process.end_to_end_seconds.begin(),
                                      process.end_to_end_seconds.end());
    // A program may state its kernel's time in some runs only.
    if (timing_.kernel_seconds.size() < timing_.end_to_end_seconds.size())
      timing_.kernel_seconds.clear();
    timing_.sample_process.resize(timing_.end_to_end_seconds.size(),
                                  static_cast<int>(probes_.size()));
    probes_.push_back(process.probe_seconds);
    waited_seconds_ += process.waited_seconds;
    elapsed_seconds_ += process.elapsed_seconds;
    cold_cache_ = cold_cache_ && process.cold_cache;
    functions_ = process.functions;
  }

  [[nodiscard]] std::vector<double> levels() const {
    return process_levels(timing_.main_seconds(), timing_.sample_process);
  }

  void write_to(Result& result, const PortFacts& port) const {
    result.timing = timing_;
    if (port.file.command) {
      result.timing.process_seconds = timing_.end_to_end_seconds;
      result.timing.is_kernel_stated = !timing_.kernel_seconds.empty();
      return;
    }
    const bool is_gpu = port.is_gpu;
    constexpr double kWakingSeconds = 2e-3;  // so little waiting is only threads being woken
    constexpr double kThrottledProbe = 1.15;
    const double probe = median(probes_);
    const double best_probe = *std::min_element(probes_.begin(), probes_.end());
    const double waiting =
        waited_seconds_ < kWakingSeconds ? 0 : waited_seconds_ / elapsed_seconds_;
    result.functions = functions_;
    const bool probe_has_slowed = !is_gpu && probe > kThrottledProbe * best_probe;
    result.conditions = {.waiting_share = std::max(waiting, steal_.share()),
                         .probe_seconds = is_gpu ? 0 : probe,
                         .throttled = probe_has_slowed || times_keep_rising(timing_.kernel_seconds),
                         .cold_cache = cold_cache_};
  }

 private:
  Timing timing_;
  std::vector<DeviceFunction> functions_;
  std::vector<double> probes_;  // of each process
  double waited_seconds_ = 0;
  double elapsed_seconds_ = 0;
  bool cold_cache_ = true;
  StealMeter steal_;
};

struct TimedBuild {
  // False if the port failed, which is then its verdict.
  bool time_a_process() {
    try {
      record.add(sampler.sample_in_new_process());
      return true;
    } catch (const PortError& error) {
      Verdict& verdict = contender.result->verdict;
      verdict = verdict_of(error);
      if (!is_failure(verdict.status)) verdict.status = Status::crash;  // it accepted this before
      verdict.reason = "while being timed, " + verdict.reason;
      return false;
    }
  }

  Contender contender;
  Sampler sampler;
  TimingRecord record;
};

SamplingPlan plan_for(bool is_paired, const TimingOptions& options, double timeout_s) {
  const ProcessCounts counts = process_counts(is_paired, options);
  const int least_processes = static_cast<int>(counts.least);
  return {.seconds = options.seconds / static_cast<double>(counts.planned),
          .least_samples = options.least_samples,
          .least_long_samples = (options.least_samples + least_processes - 1) / least_processes,
          .most_samples = options.most_samples,
          .timeout_s = timeout_s};
}

}  // namespace

// The rule looks at the interval's width, never at where it lies, and so favours no answer. Its
// risk is smaller than a comparison's, which shares that among many results.
bool has_timed_enough(const std::vector<double>& levels, bool is_paired, double spent_seconds,
                      const TimingOptions& options) {
  const ProcessCounts counts = process_counts(is_paired, options);
  if (levels.size() < counts.least) return false;
  if (levels.size() >= counts.most || spent_seconds >= options.seconds) return true;
  return trimmed_mean(levels).half_width(kFalseAlarmRisk / 10) <=
         std::log1p(options.min_effect_percent / 100) / 2;
}

void time_in_turn(const std::vector<Contender>& contenders, Judge& judge,
                  const TimingOptions& options, double timeout_s) {
  if (contenders.empty()) return;
  const Problem& problem = judge.problem();
  const std::vector<std::string>& suites = contenders.back().result->suites;
  const bool is_tiny = std::find(suites.begin(), suites.end(), "quick") != suites.end();
  const std::vector<std::uint8_t> filler =
      kernel_named(problem.kernel()).is_flattered_by_cache && !is_tiny
          ? cache_filler_for(*contenders.back().target.port)
          : std::vector<std::uint8_t>();
  const GuardedOutputs outputs = outputs_for(problem);
  const SamplingPlan plan = plan_for(contenders.size() == 2, options, timeout_s);
  std::list<TimedBuild> builds;
  for (const Contender& contender : contenders)
    builds.push_back({contender, {contender.target, judge, outputs, filler, plan}, {}});

  const LapTimer timer;
  const auto is_enough = [&] {
    const double spent_s = timer.seconds();
    const std::vector<double> levels = builds.back().record.levels();
    if (builds.size() == 1) return has_timed_enough(levels, false, spent_s, options);
    return has_timed_enough(differences_of(builds.front().record.levels(), levels), true,
                            spent_s / 2, options);
  };
  while (!builds.empty() && !is_enough()) {
    for (auto build = builds.begin(); build != builds.end();)
      build = build->time_a_process() ? std::next(build) : builds.erase(build);
  }
  for (const TimedBuild& build : builds)
    build.record.write_to(*build.contender.result, *build.contender.target.port);
}

}  // namespace braggbench
