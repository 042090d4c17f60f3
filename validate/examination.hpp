// The steps that a variant is taken through in one process: a problem, a sibling, the problem
// again, and each optional function that it offers. docs/validate.md lists them.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "runtime/port_session.hpp"
#include "validate/problem_family.hpp"

namespace braggbench {

struct ExaminationEvents {
  // Words that may stand before the reason of a failure. The first step has none.
  std::function<void(std::string_view words)> on_step;
  // The outputs now hold the port's answer to this member of the family.
  std::function<void(std::uint64_t member)> on_answer;
};

// The first answer goes to `first_outputs`, and each later one to `later_outputs`. Throws a
// PortError for a fault that needs no reference, such as a write to an input.
void examine(const PortSession& session, const bb_variant& variant, ProblemFamily& family,
             const GuardedOutputs& first_outputs, const GuardedOutputs& later_outputs,
             const ExaminationEvents& events);

// Calls `look`, and throws a PortError if the port writes to the outputs meanwhile.
void require_settled_during(const GuardedOutputs& outputs, const std::function<void()>& look);

}  // namespace braggbench
