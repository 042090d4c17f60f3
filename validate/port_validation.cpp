#include "validate/port_validation.hpp"

#include <array>
#include <cstring>
#include <set>

#include <fmt/core.h>

#include "support/host_memory.hpp"
#include "validate/examination.hpp"
#include "validate/program.hpp"

namespace braggbench {
namespace {

// Where the child is, in memory that it shares with its parent.
struct ExaminationProgress {
  std::size_t family;
  std::uint64_t member;
  bool is_first_answer;
  std::array<char, 160> step;

  void set_step(std::string_view words) { step.at(words.copy(step.data(), step.size() - 1)) = 0; }
  [[nodiscard]] std::string before(std::string_view reason) const {
    return std::string(step.data(), strnlen(step.data(), step.size())).append(reason);
  }
};

class Validator {
 public:
  Validator(const Target& target, const std::vector<ProblemFamily*>& families, double timeout_s)
      : target_(target), families_(families), timeout_s_(timeout_s), validations_(families.size()) {
    for (std::size_t n = 0; n < families.size(); ++n) {
      validations_[n].outputs = outputs_for(families[n]->problem());
      validations_[n].other_outputs = outputs_for(families[n]->problem());
    }
  }

  std::vector<Validation> validate_all() {
    for (std::size_t first = 0; first < families_.size();) first = validate_from(first);
    return std::move(validations_);
  }

 private:
  struct AnswerRefused {};

  [[nodiscard]] ExaminationProgress& progress() const {
    return *reinterpret_cast<ExaminationProgress*>(shared_.data());
  }

  // Uses one child until something goes wrong. Returns where the next child should start.
  std::size_t validate_from(std::size_t first) {
    progress() = {first, 0, true, {}};
    const Handover handover([this] { judge_answer(); });
    try {
      with_target(target_, timeout_s_, handover,
                  [&](const PortSession& session, const bb_variant& variant) {
                    for (std::size_t n = first; n < families_.size(); ++n)
                      examine_family(n, session, variant, handover);
                  });
      return families_.size();
    } catch (const AnswerRefused&) {
      // judge_answer has already recorded the reason.
    } catch (const PortError& error) {
      validations_.at(progress().family) = {
          {error.status, progress().before(error.what()), {}}, {}, nullptr, {}};
    }
    return progress().family + 1;
  }

  // In the child.
  void examine_family(std::size_t number, const PortSession& session, const bb_variant& variant,
                      const Handover& handover) const {
    ProblemFamily& family = *families_[number];
    const Validation& validation = validations_[number];
    progress() = {number, 0, true, {}};
    for (std::uint32_t round = 0; round < family.judge().options().repeats; ++round) {
      const std::string repeat = round == 0 ? "" : fmt::format("in repeat {}, ", round + 1);
      const auto on_step = [&](std::string_view words) {
        progress().set_step(repeat + std::string(words));
      };
      const auto on_answer = [&](std::uint64_t member) {
        progress().member = member;
        handover();
        progress().is_first_answer = false;
      };
      on_step("");
      examine(session, variant, family, round == 0 ? validation.outputs : validation.other_outputs,
              validation.other_outputs, {on_step, on_answer});
    }
  }

  // Most answers repeat an earlier one bit for bit, and a hash finds that out far sooner.
  void judge_answer() {
    const ExaminationProgress now = progress();
    Validation& validation = validations_.at(now.family);
    const GuardedOutputs& outputs =
        now.is_first_answer ? validation.outputs : validation.other_outputs;
    if (now.is_first_answer) right_answers_.clear();
    if (!right_answers_.emplace(now.member, hash_of(outputs)).second) return;

    Judge& judge = families_[now.family]->judge(now.member);
    const Verdict verdict = judge(candidate_of(target_, outputs));
    if (verdict.status == Status::pass && !now.is_first_answer) return;
    validation.verdict = verdict;
    validation.judge = &judge;
    if (verdict.status == Status::pass) return;

    validation.verdict.reason = now.before(verdict.reason);
    if (!now.is_first_answer) std::swap(validation.outputs, validation.other_outputs);
    if (now.is_first_answer || now.member != 0) validation.other_outputs.clear();
    if (verdict.status == Status::unsupported) validation.outputs.clear();
    throw AnswerRefused();
  }

  const Target& target_;
  const std::vector<ProblemFamily*>& families_;
  double timeout_s_;
  std::vector<Validation> validations_;
  SharedMemory shared_{sizeof(ExaminationProgress)};
  std::set<std::pair<std::uint64_t, std::string>> right_answers_;  // by member and hash
};

// Two of the port's outputs, a witness's, and a CPU port's own; an output whose size varies takes
// only what is written. The inputs stand beside a sibling's and the port's copy.
void require_memory_to_validate(const Target& target, const Problem& problem) {
  const double copies = target.port->is_gpu ? 3 : 4;
  double bytes = 2 * problem.inputs().size_bytes();
  for (const OutputLayout& layout : problem.outputs())
    bytes += layout.varies ? 0 : copies * static_cast<double>(layout.size_bytes());
  require_memory(bytes, "the outputs of the " + problem.kernel() + " case");
}

}  // namespace

void with_target(const Target& target, double timeout_s, const Handover& handover,
                 const std::function<void(const PortSession&, const bb_variant&)>& work) {
  run_isolated(
      [&] {
        const PortLibrary library = load_port(target.port->file, target.device);
        const bb_variant* variant = library.find(target.variant.kernel, target.variant.name);
        if (variant == nullptr)
          throw PortError(Status::crash, "the library changed during the run");
        work(PortSession(library.table(), target.device), *variant);
      },
      timeout_s, &handover);
}

Candidate candidate_of(const Target& target, const GuardedOutputs& outputs) {
  return {views_of(outputs), target.variant.precision,
          !outputs.empty() && outputs.back().was_float32(),
          witnesses_for(
              {target.port->name, target.variant.name, target.port->is_gpu, target.device.device})};
}

Validation validate_target(const Target& target, ProblemFamily& family, double timeout_s) {
  return std::move(validate_in_turn(target, {&family}, timeout_s).front());
}

std::vector<Validation> validate_in_turn(const Target& target,
                                         const std::vector<ProblemFamily*>& families,
                                         double timeout_s) {
  for (ProblemFamily* family : families) require_memory_to_validate(target, family->problem());
  if (!target.port->file.command) return Validator(target, families, timeout_s).validate_all();
  std::vector<Validation> validations(families.size());
  for (std::size_t n = 0; n < families.size(); ++n)
    validations[n] = validate_program(target, *families[n], timeout_s);
  return validations;
}

}  // namespace braggbench
