#include "bench/timing.hpp"

#include <chrono>
#include <cmath>
#include <exception>
#include <set>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "datasets/files.hpp"
#include "datasets/text_table.hpp"
#include "validate/trial.hpp"

namespace braggbench {
namespace {

constexpr const char* kEndToEnd = "end_to_end_seconds";

// Keeps every repetition, as pairs of kernel and end-to-end seconds.
class SampleCollector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      samples_.push_back(fmt::format("{:.9f}", run.real_accumulated_time));
      samples_.push_back(fmt::format("{:.9f}", run.counters.at(kEndToEnd).value));
    }
  }

  [[nodiscard]] const Fields& samples() const { return samples_; }

 private:
  Fields samples_;
};

// Judges the output of every sample, since a race shows only now and then. Most outputs repeat an
// earlier one bit for bit, and a hash finds that out far sooner.
class SampleJudge {
 public:
  explicit SampleJudge(Judge& judge) : judge_(judge) {}

  void require_pass(const Candidate& candidate) {
    std::string hashes;
    for (const OutputView& output : candidate.outputs) {
      hashes += hash_of({static_cast<const char*>(output.data), output.layout.size_bytes()});
    }
    if (!seen_.insert(hashes).second) return;
    const Verdict verdict = judge_(candidate);
    if (verdict.status != Status::pass) throw PortError(verdict.status, verdict.reason);
  }

 private:
  Judge& judge_;
  std::set<std::string> seen_;
};

Fields take_samples(const std::function<StepSeconds()>& sample, const TimingOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  sample();  // warms up
  double each_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (each_s < options.seconds) {
    // A first call loads code and faults in memory, so a second says more about the rest.
    const StepSeconds steps = sample();
    each_s = steps.upload + steps.run + steps.download;
  }
  const auto repetitions = static_cast<int>(
      std::clamp<double>(options.seconds / each_s, options.least_samples, options.most_samples));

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
      ->Repetitions(repetitions);
  SampleCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  return collector.samples();
}

// The child's answer: how many functions it launched, six fields for each, and then the samples.
constexpr std::size_t kFunctionFields = 6;

Fields with_functions(const std::vector<DeviceFunction>& functions, const Fields& samples) {
  Fields fields{std::to_string(functions.size())};
  for (const DeviceFunction& function : functions) {
    fields.insert(fields.end(),
                  {function.name, std::to_string(function.registers),
                   std::to_string(function.local_bytes), std::to_string(function.shared_bytes),
                   std::to_string(function.block_threads), std::to_string(function.occupancy)});
  }
  fields.insert(fields.end(), samples.begin(), samples.end());
  return fields;
}

std::vector<DeviceFunction> functions_in(const Fields& fields) {
  std::vector<DeviceFunction> functions(std::stoul(fields.at(0)));
  for (std::size_t n = 0; n < functions.size(); ++n) {
    const auto field = [&](std::size_t part) { return fields.at(1 + n * kFunctionFields + part); };
    const auto count = [&](std::size_t part) {
      return static_cast<std::uint32_t>(std::stoul(field(part)));
    };
    functions[n] = {field(0), count(1), count(2),
                    count(3), count(4), parse_number(field(5)).value_or(0)};
  }
  return functions;
}

}  // namespace

void time_target(const Target& target, const Problem& problem, Judge& judge,
                 const TimingOptions& options, double timeout_s, Result& result) {
  const GuardedOutputs outputs = outputs_for(problem);
  Timing timing;
  std::vector<DeviceFunction> functions;
  for (int process = 0; process < options.processes; ++process) {
    Fields samples;
    Verdict verdict;
    try {
      // Validation had `timeout_s` for two runs.
      const double limit_s = timeout_s * (options.least_samples + 2) / 2 + 2 * options.seconds;
      samples =
          with_target(target, limit_s, [&](const PortSession& session, const bb_variant& variant) {
            SampleJudge sample_judge(judge);
            const auto sample = [&] {
              const StepSeconds steps = Trial(session, variant, problem).execute(outputs);
              sample_judge.require_pass(candidate_of(target, outputs));
              return steps;
            };
            const Fields taken = take_samples(sample, options);
            return with_functions(session.launched_functions(), taken);
          });
      // Once more here, where a port's stray writes cannot have reached the judge.
      verdict = judge(candidate_of(target, outputs));
    } catch (const PortError& error) {
      verdict = verdict_of(error);
      if (!is_failure(verdict.status)) verdict.status = Status::crash;  // it accepted this before
    }
    if (verdict.status != Status::pass) {
      verdict.reason = "while being timed, " + verdict.reason;
      result.verdict = verdict;
      return;
    }
    functions = functions_in(samples);
    for (std::size_t n = 1 + functions.size() * kFunctionFields; n + 1 < samples.size(); n += 2) {
      timing.kernel_seconds.push_back(parse_number(samples[n]).value_or(NAN));
      timing.end_to_end_seconds.push_back(parse_number(samples[n + 1]).value_or(NAN));
      timing.sample_process.push_back(process);
    }
  }
  result.timing = std::move(timing);
  result.functions = std::move(functions);
}

}  // namespace braggbench
