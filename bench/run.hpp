// The record of one run of the harness.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/campaign_figures.hpp"
#include "bench/ceilings.hpp"
#include "bench/machine.hpp"
#include "bench/statistics.hpp"
#include "validate/cases.hpp"
#include "validate/judge.hpp"

namespace braggbench {

// What a result's main time is. Times of different bases are never compared.
enum class TimeBasis {
  kernel,  // `run`, by our clock
  stated,  // a program's kernel, by its own word
  process  // a whole program, by our clock
};
inline constexpr std::array<std::string_view, 3> kTimeBasisNames{"kernel", "stated", "process"};

inline std::string_view name_of(TimeBasis basis) {
  return kTimeBasisNames.at(static_cast<std::size_t>(basis));
}

struct Timing {
  std::vector<double> kernel_seconds;
  std::vector<double> end_to_end_seconds;
  std::vector<int> sample_process;      // which child process each of those came from
  std::vector<double> process_seconds;  // whole programs, from files to files
  bool is_kernel_stated = false;

  [[nodiscard]] TimeBasis basis() const {
    if (is_kernel_stated) return TimeBasis::stated;
    return kernel_seconds.empty() && !process_seconds.empty() ? TimeBasis::process
                                                              : TimeBasis::kernel;
  }
  // Whether its kernel time can be set beside those of other ports.
  [[nodiscard]] bool has_measured_kernel() const {
    return !kernel_seconds.empty() && !is_kernel_stated;
  }
  // What comparisons go by: kernel times, or else those of a whole program.
  [[nodiscard]] const std::vector<double>& main_seconds() const {
    return kernel_seconds.empty() ? end_to_end_seconds : kernel_seconds;
  }
};

// The state of the machine while a result was timed.
struct Conditions {
  double waiting_share = 0;  // of the time, for which the port was ready to run but had no core
  double probe_seconds = 0;  // of a fixed loop between the samples; 0 on a GPU
  bool throttled = false;
  bool cold_cache = false;  // the inputs were evicted before each run

  [[nodiscard]] bool is_busy() const { return waiting_share > 0.1; }
};

// Where a result is no plain pass or failure in the light of a project's policy.
struct Expectation {
  enum Outcome { excused, shortfall, unexpected_pass };
  static constexpr std::array<std::string_view, 3> kOutcomeNames{"expected", "shortfall",
                                                                 "unexpected pass"};
  Outcome outcome = excused;
  std::string reason;

  [[nodiscard]] std::string text() const {
    return std::string(kOutcomeNames.at(outcome)) + ": " + reason;
  }
};

struct Result {
  std::string case_name;
  std::string kernel;
  std::string port;
  std::string variant;  // empty if the port has none for the kernel
  std::optional<Precision> precision;
  std::vector<std::string> suites;  // of the case
  std::string input_hash;
  std::string model_override;  // the model that replaced the case's own, if any
  NominalWork work;
  Verdict verdict;
  std::vector<std::string> diagnosis;  // of a failure, in lines for people to read
  Timing timing;                       // empty unless the verdict is a pass
  Conditions conditions;
  std::optional<Limit> limit;
  std::vector<DeviceFunction> functions;    // that the timed runs launched
  std::optional<CampaignFigures> campaign;  // only if it passed
  std::optional<Expectation> expectation;

  [[nodiscard]] bool is(Expectation::Outcome outcome) const {
    return expectation && expectation->outcome == outcome;
  }
  [[nodiscard]] bool fails_the_gate() const {
    return is(Expectation::shortfall) || (is_failure(verdict.status) && !is(Expectation::excused));
  }
};

inline bool is_random(const Result& result) {
  return std::find(result.suites.begin(), result.suites.end(), kRandomSuite) != result.suites.end();
}

struct Run {
  std::string started;          // ISO 8601
  int started_microsecond = 0;  // within that second
  std::string commit;           // of the program
  std::string compiler;
  std::uint64_t sample_seed = 0;
  std::string interleaving;  // shared by two runs whose processes took turns; else empty
  Machine machine;
  std::vector<PortFacts> ports;
  std::vector<Result> results;

  [[nodiscard]] std::size_t count(Status status) const {
    return std::count_if(results.begin(), results.end(),
                         [&](const Result& result) { return result.verdict.status == status; });
  }

  [[nodiscard]] std::size_t count(Expectation::Outcome outcome) const {
    return std::count_if(results.begin(), results.end(),
                         [&](const Result& result) { return result.is(outcome); });
  }

  [[nodiscard]] bool fails_the_gate() const {
    return std::any_of(results.begin(), results.end(),
                       [](const Result& result) { return result.fails_the_gate(); });
  }

  // Null if the run does not describe it.
  [[nodiscard]] const PortFacts* port_named(const std::string& name) const {
    const auto found = std::find_if(ports.begin(), ports.end(),
                                    [&](const PortFacts& port) { return port.name == name; });
    return found == ports.end() ? nullptr : &*found;
  }
};

}  // namespace braggbench
