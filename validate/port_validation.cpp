#include "validate/port_validation.hpp"

#include "validate/trial.hpp"

namespace braggbench {

Fields with_target(const Target& target, double timeout_s,
                   const std::function<Fields(const PortSession&, const bb_variant&)>& work) {
  return run_isolated(
      [&] {
        const PortLibrary library(target.port->file);
        const bb_variant* variant = library.find(target.variant.kernel, target.variant.name);
        if (variant == nullptr)
          throw PortError(Status::crash, "the library changed during the run");
        return work(PortSession(library.table(), target.device), *variant);
      },
      timeout_s);
}

Candidate candidate_of(const Target& target, const GuardedOutputs& outputs) {
  Candidate candidate{{}, target.variant.precision};
  for (const GuardedOutput& output : outputs) candidate.outputs.push_back(output.view());
  return candidate;
}

Validation validate_target(const Target& target, const Problem& problem, Judge& judge,
                           double timeout_s) {
  GuardedOutputs first = outputs_for(problem);
  GuardedOutputs second = outputs_for(problem);
  try {
    with_target(target, timeout_s, [&](const PortSession& session, const bb_variant& variant) {
      Trial trial(session, variant, problem);
      trial.execute(first);
      trial.execute(second);
      return Fields{};
    });
  } catch (const PortError& error) {
    return {verdict_of(error), {}, {}};
  }
  Verdict verdict = judge(candidate_of(target, first));
  if (verdict.status == Status::pass) {
    Verdict again = judge(candidate_of(target, second));
    if (again.status != Status::pass) {
      again.reason = "on the job's second run, " + again.reason;
      return {again, std::move(second), std::move(first)};
    }
  }
  return {verdict, std::move(first), std::move(second)};
}

}  // namespace braggbench
