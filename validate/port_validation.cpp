#include "validate/port_validation.hpp"

#include <algorithm>

#include "datasets/host_memory.hpp"
#include "validate/trial.hpp"

namespace braggbench {
namespace {

// Solves problems in one child until one goes wrong. Returns where the next child should start.
std::size_t solve_from(std::size_t first, const Target& target,
                       const std::vector<JudgedProblem>& problems, double timeout_s,
                       std::vector<Validation>& validations) {
  const SharedMemory progress(sizeof(std::size_t));
  std::size_t& current = *reinterpret_cast<std::size_t*>(progress.data());
  try {
    with_target(target, timeout_s, [&](const PortSession& session, const bb_variant& variant) {
      for (std::size_t n = first; n < problems.size(); ++n) {
        current = n;
        Trial trial(session, variant, *problems[n].problem);
        trial.execute(validations[n].outputs);
        trial.execute(validations[n].other_outputs);
      }
      return Fields{};
    });
    return problems.size();
  } catch (const PortError& error) {
    const std::size_t last = std::clamp(current, first, problems.size() - 1);
    if (error.status == Status::timeout && last > first)
      return last;  // it had only part of the time
    validations[last] = {verdict_of(error), {}, {}};
    return last + 1;
  }
}

// Those of both runs, and a CPU port's own. One whose size varies takes only what is written.
void require_memory_for_outputs(const Target& target, const Problem& problem) {
  const double copies = target.port->is_gpu ? 2 : 3;
  double bytes = 0;
  for (const OutputLayout& layout : problem.outputs())
    bytes += layout.varies ? 0 : copies * static_cast<double>(layout.size_bytes());
  require_memory(bytes, "the outputs of the " + problem.kernel() + " case");
}

void judge_both_runs(const Target& target, Judge& judge, Validation& validation) {
  validation.verdict = judge(candidate_of(target, validation.outputs));
  if (validation.verdict.status != Status::pass) return;
  const Verdict again = judge(candidate_of(target, validation.other_outputs));
  if (again.status == Status::pass) return;
  validation.verdict = again;
  validation.verdict.reason = "on the job's second run, " + again.reason;
  std::swap(validation.outputs, validation.other_outputs);
}

}  // namespace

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
  return std::move(validate_in_turn(target, {{&problem, &judge}}, timeout_s).front());
}

std::vector<Validation> validate_in_turn(const Target& target,
                                         const std::vector<JudgedProblem>& problems,
                                         double timeout_s) {
  std::vector<Validation> validations(problems.size());
  for (std::size_t n = 0; n < problems.size(); ++n) {
    require_memory_for_outputs(target, *problems[n].problem);
    validations[n].outputs = outputs_for(*problems[n].problem);
    validations[n].other_outputs = outputs_for(*problems[n].problem);
  }
  for (std::size_t first = 0; first < problems.size();)
    first = solve_from(first, target, problems, timeout_s, validations);
  for (std::size_t n = 0; n < problems.size(); ++n) {
    if (!validations[n].outputs.empty())
      judge_both_runs(target, *problems[n].judge, validations[n]);
  }
  return validations;
}

}  // namespace braggbench
