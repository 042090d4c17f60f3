// Validates one variant on one problem. The port works in a child process, which waits after each
// answer while this one judges it, where a port's stray writes cannot have reached the judge.
#pragma once

#include <functional>
#include <map>

#include "validate/child_process.hpp"
#include "validate/port_probe.hpp"
#include "validate/problem_family.hpp"

namespace braggbench {

// A case as nanoBragg's flags, for a program that takes those.
struct CaseFlags {
  std::vector<std::string> words;
  std::map<std::string, std::string> files;  // that they name, in the program's working folder
  std::string output_name;
};

struct Target {
  const PortFacts* port = nullptr;
  VariantFacts variant;
  DeviceChoice device;
  const CaseFlags* flags = nullptr;
};

// Loads and opens the target in a child, and calls `work` there.
void with_target(const Target& target, double timeout_s, const Handover& handover,
                 const std::function<void(const PortSession&, const bb_variant&)>& work);

Candidate candidate_of(const Target& target, const GuardedOutputs& outputs);

struct Validation {
  Verdict verdict;
  // Those that the verdict is about, and their problem's judge. Empty if it is about none.
  GuardedOutputs outputs;
  Judge* judge = nullptr;
  GuardedOutputs other_outputs;  // of another run of that problem, if there was one
};

// Judges every answer of the variant's examination. A pass has the figures of the first.
Validation validate_target(const Target& target, ProblemFamily& family, double timeout_s);

// The same for many problems in one process, since opening a GPU takes longer than solving a small
// one. After a failure, a new process goes on with the next.
std::vector<Validation> validate_in_turn(const Target& target,
                                         const std::vector<ProblemFamily*>& families,
                                         double timeout_s);

}  // namespace braggbench
