// The kernels that the harness knows. A new one needs an entry here and in reference_port.cpp.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/case_problems.hpp"
#include "validate/oracle.hpp"
#include "runtime/status.hpp"

namespace braggbench {

struct Kernel {
  std::string name;
  ProblemBuilder build;
  // One for each output. They refer to the problem, which must outlive them.
  std::vector<Oracle> (*oracles)(const Problem& problem);
  bb_operations (*least_work)(const Problem& problem, Precision precision);
};

const Kernel& kernel_named(const std::string& name);

struct BuiltCase {
  std::unique_ptr<Problem> problem;
  // Of the case's settings and the files that it reads, but not of its name or description.
  std::string input_hash;
  std::vector<std::string> warnings;
};

// `model`, if given, replaces the case's own.
BuiltCase build_case(const Case& source, std::optional<Model> model = std::nullopt);

}  // namespace braggbench
