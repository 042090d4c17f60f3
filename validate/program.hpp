// A program that stands in for a port. Each answer comes from a process of its own, through files.
#pragma once

#include <optional>

#include "validate/port_validation.hpp"

namespace braggbench {

struct ProgramSeconds {
  double process = 0;
  std::optional<double> kernel;  // if the program states it
};

// Throws a PortError if the program declines or fails, or if it writes no output of the right size.
ProgramSeconds run_program(const Target& target, const Problem& problem,
                           const GuardedOutputs& outputs, double timeout_s);

// On the family's problem and, unless it takes flags, on a sibling.
Validation validate_program(const Target& target, ProblemFamily& family, double timeout_s);

}  // namespace braggbench
