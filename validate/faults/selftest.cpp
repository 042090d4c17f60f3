#include "validate/faults/selftest.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "validate/honest_steps.hpp"

namespace braggbench {
namespace {

constexpr double kTimeoutSeconds = 600;

// As `bench` does in its first process.
Verdict verdict_on_steps(const Target& target, const Problem& problem) {
  const Handover handover([] {});
  try {
    with_target(target, kTimeoutSeconds, handover,
                [&](const PortSession& session, const bb_variant& variant) {
                  const GuardedOutputs outputs = outputs_for(problem);
                  std::vector<StepSeconds> solutions;
                  for (int n = 0; n < 4; ++n) {
                    Trial trial(session, variant, OutputPlace::buffers);
                    trial.upload(problem);
                    solutions.push_back(trial.execute(outputs));
                  }
                  require_honest_steps(session, variant, problem, solutions, 1,
                                       [&] { handover(); });
                });
    return {};
  } catch (const PortError& error) {
    return verdict_of(error);
  }
}

}  // namespace

std::optional<double> Catch::margin() const {
  const double margin = verdict.bound_used;
  return verdict.wrong > 0 && margin > 0 && std::isfinite(margin) ? std::optional(margin)
                                                                  : std::nullopt;
}

bool is_catch(const Fault& fault, const Verdict& verdict) {
  if (fault.crash == nullptr) return verdict.status == Status::fail;
  return verdict.status == Status::crash && verdict.reason.ends_with(fault.crash);
}

// There is no limit on the L2 error, so that the bounds alone must catch a fault.
Selftest::JudgedCase::JudgedCase(const Case& source)
    : built(build_case(source)), family(*built.problem, {}) {}

Selftest::Selftest(std::vector<Case> cases, Progress on_progress, std::string control)
    : cases_(std::move(cases)), on_progress_(std::move(on_progress)), control_(std::move(control)) {
  add_built_in_port("faults", faults_port);
  port_.file = PortRequest("faults").files().at(0);
  port_.name = port_.file.name;
}

FaultOutcome Selftest::operator()(const Fault& fault) {
  FaultOutcome outcome{fault, {}, {}};
  if (fault.likely_case != nullptr) try_cases(quick_cases_for(fault), "the quick suite", outcome);
  if (fault.large_case != nullptr && outcome.is_caught())
    try_cases(cases_named(fault.large_case), fault.large_case, outcome);
  return outcome;
}

std::vector<const Case*> Selftest::quick_cases_for(const Fault& fault) const {
  std::vector<const Case*> found;
  for (const Case& source : cases_) {
    if (source.kernel == fault.kernel && source.is_in("quick"))
      found.insert(source.name == fault.likely_case ? found.begin() : found.end(), &source);
  }
  return found;
}

std::vector<const Case*> Selftest::cases_named(const std::string& name) const {
  std::vector<const Case*> found;
  for (const Case& source : cases_) {
    if (source.name == name) found.push_back(&source);
  }
  return found;
}

void Selftest::try_cases(const std::vector<const Case*>& cases, const std::string& their_name,
                         FaultOutcome& outcome) {
  const Fault& fault = outcome.fault;
  for (const Case* source : cases) {
    on_progress_(fmt::format("{} on {}", fault.name, source->name));
    std::optional<Verdict>& control =
        judged_.try_emplace(source->name, *source).first->second.controls[fault.is_timed];
    if (!control)
      control = verdict_on(*source, {.name = control_.c_str(), .is_timed = fault.is_timed});
    if (control->status != Status::pass) {
      outcome.escape = fmt::format("the port does not pass {} even without the fault: {}",
                                   source->name, control->reason);
      return;
    }
    const Verdict verdict = verdict_on(*source, fault);
    if (verdict.status == Status::pass) continue;
    if (is_catch(fault, verdict)) {
      outcome.catches.push_back({source->name, verdict});
    } else {
      outcome.escape = fmt::format("the fault does not explain the status '{}' on {}: {}",
                                   name_of(verdict.status), source->name, verdict.reason);
    }
    return;
  }
  outcome.escape = cases.empty() ? fmt::format("no case for it was found in {}", their_name)
                                 : fmt::format("it passes {}", their_name);
}

Verdict Selftest::verdict_on(const Case& source, const Fault& fault) {
  JudgedCase& judged = judged_.at(source.name);
  const Target target{&port_, {source.kernel, fault.name, fault.precision}, {}};
  if (fault.is_timed) return verdict_on_steps(target, *judged.built.problem);
  if (fault.repeats == 1) return validate_target(target, judged.family, kTimeoutSeconds).verdict;
  ProblemFamily repeated(*judged.built.problem, {.repeats = fault.repeats});
  return validate_target(target, repeated, kTimeoutSeconds).verdict;
}

}  // namespace braggbench
