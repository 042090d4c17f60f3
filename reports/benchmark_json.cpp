// Version 1 of Google Benchmark's JSON.
#include <cmath>
#include <map>
#include <numeric>

#include <nlohmann/json.hpp>

#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "reports/revisions.hpp"
#include "reports/text.hpp"
#include "reports/time_interval.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

using BenchmarkJson = nlohmann::ordered_json;

// By name. A failure replaces a time, and an untimed pass or a skip does not.
std::map<std::string, const Result*> latest_benchmarks(const std::vector<const Run*>& runs) {
  std::map<std::string, const Result*> latest;
  for (const Run* run : runs) {
    if (run->machine.label != runs.back()->machine.label) {
      reject("Google Benchmark's JSON holds one machine, and these runs are from '{}' and '{}'",
             printable(run->machine.label), printable(runs.back()->machine.label));
    }
    for (const Result& result : run->results) {
      const Result*& entry = latest[printable(result.case_name + "/" + target_name(result))];
      if (entry == nullptr || entry->timing.main_seconds().empty() ||
          !result.timing.main_seconds().empty() || is_failure(result.verdict.status)) {
        entry = &result;
      }
    }
  }
  return latest;
}

// Only wall time is measured. It stands for CPU time too, which the format's readers require.
BenchmarkJson benchmark_entry(const std::string& name, std::size_t family, std::size_t repetitions,
                              double seconds) {
  return {{"name", name},
          {"family_index", family},
          {"per_family_instance_index", 0},
          {"run_name", name},
          {"run_type", "iteration"},
          {"repetitions", repetitions},
          {"threads", 1},
          {"iterations", 1},
          {"real_time", 1e9 * seconds},
          {"cpu_time", 1e9 * seconds},
          {"time_unit", "ns"}};
}

void add_benchmark(BenchmarkJson& list, const std::string& name, std::size_t family,
                   const Timing& timing) {
  const std::vector<double> seconds = Repetitions(timing).seconds;
  const std::size_t count = seconds.size();
  for (std::size_t n = 0; n < count; ++n) {
    list.push_back(benchmark_entry(name, family, count, seconds[n]));
    list.back()["repetition_index"] = n;
    if (timing.basis() != TimeBasis::kernel) list.back()["label"] = label_of(timing.basis());
  }
  if (count < 2) return;
  const double mean = std::accumulate(seconds.begin(), seconds.end(), 0.0) / count;
  double squares = 0;
  for (const double value : seconds) squares += (value - mean) * (value - mean);
  for (const auto& [aggregate, value] : {std::pair{"mean", mean},
                                         {"median", median(seconds)},
                                         {"stddev", std::sqrt(squares / (count - 1))}}) {
    list.push_back(benchmark_entry(name, family, count, value));
    list.back().update({{"name", name + "_" + aggregate},
                        {"run_type", "aggregate"},
                        {"iterations", count},
                        {"aggregate_name", aggregate},
                        {"aggregate_unit", "time"}});
  }
}

}  // namespace

std::string benchmark_json(std::span<const Run> runs) {
  BenchmarkJson benchmarks = BenchmarkJson::array();
  BenchmarkJson untimed = BenchmarkJson::object();
  std::size_t family = 0;
  const std::vector<const Run*> sorted = RevisionOrder(runs).sorted_runs();
  for (const auto& [name, result] : latest_benchmarks(sorted)) {
    if (result->timing.main_seconds().empty()) {
      untimed[name] = name_of(result->verdict.status);
    } else {
      add_benchmark(benchmarks, name, family++, result->timing);
    }
  }
  if (benchmarks.empty()) reject("no result has a time, so there is no benchmark to export");
  const Run& last = *sorted.back();
  const BenchmarkJson context{{"date", last.started},
                              {"host_name", last.machine.label},
                              {"executable", "braggbench"},
                              {"num_cpus", last.machine.cores},
                              {"mhz_per_cpu", std::lround(last.machine.cpu_mhz)},
                              {"caches", BenchmarkJson::array()},
                              {"json_schema_version", 1},
                              {"commit", last.commit},
                              {"untimed", untimed}};
  const BenchmarkJson file{{"context", context}, {"benchmarks", benchmarks}};
  return file.dump(1, ' ', false, BenchmarkJson::error_handler_t::replace) + "\n";
}

}  // namespace braggbench
