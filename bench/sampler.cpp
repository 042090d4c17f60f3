#include "bench/sampler.hpp"

#include <algorithm>
#include <cmath>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "bench/cache_sweep.hpp"
#include "bench/disturbances.hpp"
#include "bench/statistics.hpp"
#include "datasets/files.hpp"
#include "datasets/text_table.hpp"
#include "validate/lap_timer.hpp"
#include "validate/trial.hpp"

namespace braggbench {
namespace {

constexpr const char* kEndToEnd = "end_to_end_seconds";
constexpr double kLongSampleSeconds = 0.1;

// Keeps every repetition.
class SampleCollector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      samples.kernel_seconds.push_back(run.real_accumulated_time);
      samples.end_to_end_seconds.push_back(run.counters.at(kEndToEnd).value);
    }
  }

  ProcessSamples samples;
};

// The library takes its defaults from the environment, which may be set for another program.
void reset_benchmark_flags() {
  // It keeps a pointer to the first.
  static std::vector<std::string> words{"braggbench",
                                        "--benchmark_list_tests=false",
                                        "--benchmark_out=",
                                        "--benchmark_report_aggregates_only=false",
                                        "--benchmark_display_aggregates_only=false",
                                        "--benchmark_format=console",
                                        "--benchmark_out_format=json",
                                        "--benchmark_min_warmup_time=0"};
  std::vector<char*> arguments(words.size());
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

ProcessSamples take_samples(const std::function<StepSeconds()>& sample, int count) {
  reset_benchmark_flags();
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers
  benchmark::RegisterBenchmark("run",
                               [&](benchmark::State& state) {
                                 for ([[maybe_unused]] const auto iteration : state) {
                                   const StepSeconds steps = sample();
                                   state.SetIterationTime(steps.run);
                                   state.counters[kEndToEnd] =
                                       steps.upload + steps.run + steps.download;
                                 }
                               })
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(count);
  SampleCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  return collector.samples;
}

// The child's answer, which `samples_in` reads in the same order.
Fields fields_of(const ProcessSamples& samples) {
  Fields fields;
  const auto add = [&](auto... numbers) {
    (fields.push_back(fmt::format("{:.9f}", static_cast<double>(numbers))), ...);
  };
  add(samples.probe_seconds, samples.waited_seconds, samples.elapsed_seconds, samples.cold_cache,
      samples.functions.size());
  for (const DeviceFunction& function : samples.functions) {
    fields.push_back(function.name);
    add(function.registers, function.local_bytes, function.shared_bytes, function.block_threads,
        function.occupancy);
  }
  for (std::size_t n = 0; n < samples.kernel_seconds.size(); ++n)
    add(samples.kernel_seconds[n], samples.end_to_end_seconds[n]);
  return fields;
}

ProcessSamples samples_in(const Fields& fields) {
  std::size_t next = 0;
  const auto number = [&] { return parse_number(fields.at(next++)).value_or(NAN); };
  const auto count = [&] { return static_cast<std::uint32_t>(number()); };
  ProcessSamples samples{{}, {}, {}, number(), number(), number(), number() > 0};
  samples.functions.resize(count());
  for (DeviceFunction& function : samples.functions)
    function = {fields.at(next++), count(), count(), count(), count(), number()};
  while (next < fields.size()) {
    samples.kernel_seconds.push_back(number());
    samples.end_to_end_seconds.push_back(number());
  }
  return samples;
}

}  // namespace

Sampler::Sampler(Target target, const Problem& problem, Judge& judge, const GuardedOutputs& outputs,
                 const std::vector<std::uint8_t>& cache_filler, const SamplingPlan& plan)
    : target_(std::move(target)),
      problem_(problem),
      judge_(judge),
      outputs_(outputs),
      cache_filler_(cache_filler),
      plan_(plan) {}

ProcessSamples Sampler::sample_in_new_process() {
  ProcessSamples samples = samples_in(with_target(
      target_, plan_.timeout_s, [&](const PortSession& session, const bb_variant& variant) {
        return sample_here(session, variant);
      }));
  // Once more here, where a port's stray writes cannot have reached the judge.
  require_right_outputs();
  has_long_samples_ = median(samples.end_to_end_seconds) > kLongSampleSeconds;
  return samples;
}

Fields Sampler::sample_here(const PortSession& session, const bb_variant& variant) {
  const CacheSweep sweep(session, cache_filler_);
  WaitMeter waits;
  std::vector<double> probes;
  const auto sample = [&] {
    probes.push_back(time_probe_loop());
    Trial trial(session, variant, problem_);
    if (sweep.is_possible()) {
      waits.pause();  // its threads compete with the port's idle ones
      sweep.evict();
      waits.resume();
    }
    const StepSeconds steps = trial.execute(outputs_);
    require_right_outputs();
    return steps;
  };
  const int count = warm_up(sample);
  waits = WaitMeter();
  ProcessSamples samples = take_samples(sample, count);
  waits.pause();
  samples.functions = session.launched_functions();
  samples.probe_seconds = median(probes);
  samples.waited_seconds = waits.waited_seconds();
  samples.elapsed_seconds = waits.elapsed_seconds();
  samples.cold_cache = sweep.is_possible();
  return fields_of(samples);
}

int Sampler::warm_up(const std::function<void()>& sample) const {
  const auto timed_sample = [&] {
    const LapTimer timer;
    sample();
    return timer.seconds();
  };
  double each_s = timed_sample();
  // A first call loads code and faults in memory, so a second says more about the rest.
  if (each_s < 1 && !has_long_samples_) each_s = timed_sample();
  const int least = each_s > kLongSampleSeconds ? plan_.least_long_samples : plan_.least_samples;
  return static_cast<int>(std::clamp<double>(plan_.seconds / each_s, least, plan_.most_samples));
}

// Every sample is judged, since a race shows only now and then. Most outputs repeat an earlier one
// bit for bit, and a hash finds that out far sooner.
void Sampler::require_right_outputs() {
  const Candidate candidate = candidate_of(target_, outputs_);
  std::string hashes;
  for (const OutputView& output : candidate.outputs)
    hashes += hash_of({static_cast<const char*>(output.data), output.layout.size_bytes()});
  if (right_hashes_.contains(hashes)) return;
  const Verdict verdict = judge_(candidate);
  if (verdict.status != Status::pass) throw PortError(verdict.status, verdict.reason);
  right_hashes_.insert(hashes);
}

}  // namespace braggbench
