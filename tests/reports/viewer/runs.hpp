// Made-up runs for the exports and the page.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "bench/run.hpp"

namespace braggbench::test {

// Each sample is from a process of its own.
inline Result result_taking(const std::string& case_name, const std::vector<double>& seconds) {
  Result result;
  result.case_name = case_name;
  result.kernel = "simulation";
  result.port = "cuda";
  result.variant = "tuned";
  result.timing.kernel_seconds = result.timing.end_to_end_seconds = seconds;
  for (std::size_t n = 0; n < seconds.size(); ++n) result.timing.sample_process.push_back(n);
  return result;
}

inline Result result_failing(const std::string& case_name, const std::string& reason) {
  Result result = result_taking(case_name, {});
  result.verdict = {Status::fail, reason, {}};
  return result;
}

inline Run run_numbered(int number, std::vector<Result> results) {
  Run run;
  run.started = fmt::format("{}-01-01T00:00:00Z", 2000 + number);
  run.commit = fmt::format("c{}", number);
  run.machine.label = "node";
  run.results = std::move(results);
  return run;
}

inline std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace braggbench::test
