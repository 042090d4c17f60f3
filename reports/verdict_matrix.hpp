// A run's verdicts by case and variant, for the page and for Markdown.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

struct VerdictMatrix {
  std::string kernel;
  std::vector<std::string> cases;    // in the order of the run
  std::vector<std::string> targets;  // port:variant
  std::map<std::pair<std::string, std::string>, const Result*> cells;

  // Null where the target was not given the case.
  [[nodiscard]] const Result* at(const std::string& case_name, const std::string& target) const;
};

// One for each kernel, as kernels differ in their variants. The run must outlive them.
std::vector<VerdictMatrix> verdict_matrices(const Run& run);

// "fail" if anything fails the gate, else "pass" if anything passed, else "unavailable".
Status outcome_of(const Run& run);

}  // namespace braggbench
