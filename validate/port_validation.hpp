// Validates one variant on one problem, with the port in a child process.
#pragma once

#include <functional>

#include "validate/child_process.hpp"
#include "validate/judge.hpp"
#include "validate/port_probe.hpp"

namespace braggbench {

struct Target {
  const PortFacts* port = nullptr;
  VariantFacts variant;
  DeviceChoice device;
};

// Loads and opens the target in a child, and calls `work` there.
Fields with_target(const Target& target, double timeout_s,
                   const std::function<Fields(const PortSession&, const bb_variant&)>& work);

Candidate candidate_of(const Target& target, const GuardedOutputs& outputs);

struct Validation {
  Verdict verdict;
  // Those that the verdict is about, and those of the other run. Empty if the port gave none.
  GuardedOutputs outputs;
  GuardedOutputs other_outputs;
};

// Runs one job twice and judges both outputs, since a second run shows what the first left behind.
Validation validate_target(const Target& target, const Problem& problem, Judge& judge,
                           double timeout_s);

struct JudgedProblem {
  const Problem* problem;
  Judge* judge;
};

// The same for many problems in one process, since opening a GPU takes longer than solving a small
// one. After a crash, a new process goes on with the next.
std::vector<Validation> validate_in_turn(const Target& target,
                                         const std::vector<JudgedProblem>& problems,
                                         double timeout_s);

}  // namespace braggbench
