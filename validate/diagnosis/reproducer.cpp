#include "validate/diagnosis/reproducer.hpp"

#include <algorithm>

#include "validate/stored_outputs.hpp"

namespace braggbench {
namespace {

constexpr double kShrinkingSeconds = 20;

}  // namespace

Reproducer find_reproducer(const Target& target, const Problem& problem,
                           const JudgeOptions& options, Status failure, double timeout_s) {
  Reproducer reproducer{{problem.copy(), {}, {}}, {}};
  const auto fails_within = [&](const Problem& trial, double seconds) {
    ProblemFamily family(trial, options);
    const Validation validation = validate_target(target, family, seconds);
    if (validation.verdict.status != failure) return false;
    // A sibling's outputs are no answer to the problem that is stored.
    reproducer.outputs = validation.judge == &family.judge()
                             ? stored_outputs_of(candidate_of(target, validation.outputs))
                             : StoredOutputs();
    return true;
  };
  reproducer.has_failed_again = failure != Status::timeout && fails_within(problem, timeout_s);
  if (!reproducer.has_failed_again) return reproducer;
  const auto still_fails = [&](const Problem& trial) {
    return fails_within(trial, std::min(timeout_s, kShrinkingSeconds));
  };
  reproducer.shrunk = shrink(std::move(reproducer.shrunk.problem), still_fails, kShrinkingSeconds);
  return reproducer;
}

}  // namespace braggbench
