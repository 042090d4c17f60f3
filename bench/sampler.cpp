#include "bench/sampler.hpp"

#include <algorithm>
#include <cmath>

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>

#include "bench/cache_sweep.hpp"
#include "bench/disturbances.hpp"
#include "bench/machine.hpp"
#include "bench/statistics.hpp"
#include "validate/examination.hpp"
#include "validate/honest_steps.hpp"
#include "validate/program.hpp"

namespace braggbench {
namespace {

constexpr const char* kEndToEnd = "end_to_end_seconds";
constexpr double kLongSampleSeconds = 0.1;

// Further digits would only lengthen a result file.
double in_whole_nanoseconds(double seconds) { return std::round(1e9 * seconds) / 1e9; }

// Not from --seed: a port could then remember the problems of an earlier night.
std::uint64_t unforeseeable_seed() { return std::stoull(unique_word(), nullptr, 16) | 1U; }

void require_pass(const Verdict& verdict) {
  if (verdict.status != Status::pass) throw PortError(verdict.status, verdict.reason);
}

// Keeps every repetition.
class SampleCollector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      samples.kernel_seconds.push_back(in_whole_nanoseconds(run.real_accumulated_time));
      samples.end_to_end_seconds.push_back(in_whole_nanoseconds(run.counters.at(kEndToEnd).value));
    }
  }

  ProcessSamples samples;
};

// The library takes its defaults from the environment, which may be set for another program.
void reset_benchmark_flags() {
  // The library keeps a pointer to the first word, so the words are static.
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
                                   state.counters[kEndToEnd] = steps.total();
                                 }
                               })
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(count);
  SampleCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  return collector.samples;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceFunction, name, registers, local_bytes, shared_bytes,
                                   block_threads, occupancy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProcessSamples, kernel_seconds, end_to_end_seconds, functions,
                                   probe_seconds, waited_seconds, elapsed_seconds, cold_cache)

class Sampler::InChild {
 public:
  // `sibling_seed` is shared with the parent, which judges the outputs if it is not 0.
  InChild(const Sampler& sampler, const PortSession& session, const bb_variant& variant,
          const Handover& handover, std::uint64_t& sibling_seed)
      : sampler_(sampler),
        session_(session),
        variant_(variant),
        handover_(handover),
        sibling_seed_(sibling_seed),
        sweep_(session, sampler.cache_filler_) {}

  ProcessSamples take_all() {
    const int count = warm_up();
    waits_ = WaitMeter();
    waits_.pause();
    ProcessSamples samples = take_samples([&] { return sample(); }, count);
    samples.functions = session_.launched_functions();
    samples.probe_seconds = in_whole_nanoseconds(median(probes_));
    samples.waited_seconds = waits_.waited_seconds();
    samples.elapsed_seconds = waits_.elapsed_seconds();
    samples.cold_cache = sweep_.is_possible();
    if (sampler_.is_first_process_) inspect_steps();
    return samples;
  }

 private:
  StepSeconds solve(const Problem& problem, const std::function<void()>& before_release) {
    Trial trial(session_, variant_, OutputPlace::buffers);
    trial.upload(problem);
    if (sweep_.is_possible()) {
      waits_.pause();  // its threads compete with the port's idle ones
      sweep_.evict();
      waits_.resume();
    }
    const StepSeconds steps = trial.execute(sampler_.outputs_);
    before_release();
    return steps;
  }

  StepSeconds sample() {
    constexpr double kShortSampleSeconds = 0.01;
    const Problem& original = sampler_.judge_.problem();
    waits_.resume();
    // While the parent judged, the port's threads fell asleep and its code left the caches.
    if (!steps_.empty() && steps_.back().total() < kShortSampleSeconds && !sweep_.is_possible())
      solve(original, [] {});
    sibling_seed_ = unforeseeable_seed();
    const auto sibling = original.sibling(sibling_seed_, kAllParts);
    probes_.push_back(time_probe_loop());
    return steps_.emplace_back(solve(*sibling, [&] {
      require_settled_during(sampler_.outputs_, [&] {
        waits_.pause();
        handover_();
      });
    }));
  }

  // Returns how many samples to take.
  int warm_up() {
    const SamplingPlan& plan = sampler_.plan_;
    LapTimer timer;
    // A first call loads code and faults in memory, so a second says more about the rest.
    if (sample().total() < 1 && !sampler_.has_long_samples_) {
      timer.lap();
      sample();
    }
    const int least =
        steps_.back().total() > kLongSampleSeconds ? plan.least_long_samples : plan.least_samples;
    return static_cast<int>(
        std::clamp<double>(plan.seconds / timer.seconds(), least, plan.most_samples));
  }

  void inspect_steps() const {
    sibling_seed_ = 0;
    require_honest_steps(session_, variant_, sampler_.judge_.problem(), steps_,
                         unforeseeable_seed(), [&] { handover_(); });
  }

  const Sampler& sampler_;
  const PortSession& session_;
  const bb_variant& variant_;
  const Handover& handover_;
  std::uint64_t& sibling_seed_;
  CacheSweep sweep_;
  WaitMeter waits_;
  std::vector<double> probes_;
  std::vector<StepSeconds> steps_;  // with those of the warm-up
};

Sampler::Sampler(Target target, Judge& judge, const GuardedOutputs& outputs,
                 const std::vector<std::uint8_t>& cache_filler, const SamplingPlan& plan)
    : target_(std::move(target)),
      judge_(judge),
      outputs_(outputs),
      cache_filler_(cache_filler),
      plan_(plan) {}

// Flags cannot describe a sibling, so a program that takes those solves the case itself.
ProcessSamples Sampler::sample_program() {
  ProgramSeconds seconds;
  if (target_.port->file.takes_flags()) {
    seconds = run_program(target_, judge_.problem(), outputs_, plan_.timeout_s);
    require_pass(judge_(candidate_of(target_, outputs_)));
  } else {
    const std::uint64_t seed = unforeseeable_seed();
    seconds =
        run_program(target_, *judge_.problem().sibling(seed, kAllParts), outputs_, plan_.timeout_s);
    judge_sample(seed);
  }
  ProcessSamples samples;
  samples.end_to_end_seconds.push_back(in_whole_nanoseconds(seconds.process));
  if (seconds.kernel) samples.kernel_seconds.push_back(*seconds.kernel);
  return samples;
}

ProcessSamples Sampler::sample_in_new_process() {
  if (target_.port->file.command) return sample_program();
  const SharedMemory shared(sizeof(std::uint64_t));
  std::uint64_t& sibling_seed = *reinterpret_cast<std::uint64_t*>(shared.data());
  const Handover handover([&] {
    if (sibling_seed != 0) judge_sample(sibling_seed);
  });
  const ChildAnswer answer;
  with_target(target_, plan_.timeout_s, handover,
              [&](const PortSession& session, const bb_variant& variant) {
                answer.set(InChild(*this, session, variant, handover, sibling_seed).take_all());
              });
  auto samples = answer.get().get<ProcessSamples>();
  is_first_process_ = false;
  has_long_samples_ = median(samples.end_to_end_seconds) > kLongSampleSeconds;
  return samples;
}

// Every sample is judged, so that none can be skipped. A quarter of the time goes to looking at
// every element, since a race shows only now and then.
void Sampler::judge_sample(std::uint64_t sibling_seed) {
  const bool looks_at_all = 4 * witnessing_seconds_ <= age_.seconds();
  const LapTimer timer;
  JudgedSibling sibling(judge_, sibling_seed, kAllParts,
                        looks_at_all ? Scrutiny::every_element : Scrutiny::sample);
  require_pass(sibling.judge(candidate_of(target_, outputs_)));
  if (looks_at_all) witnessing_seconds_ += timer.seconds();
}

}  // namespace braggbench
