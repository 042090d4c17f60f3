#include "validate/problem_family.hpp"

namespace braggbench {

JudgedSibling::JudgedSibling(Judge& original, std::uint64_t seed, std::uint64_t varied_parts,
                             Scrutiny scrutiny)
    : problem(original.problem().sibling(seed, varied_parts)),
      judge(*problem, original, seed, scrutiny) {}

Judge& ProblemFamily::judge(std::uint64_t varied_parts) {
  if (varied_parts == 0) return original_;
  return siblings_
      .try_emplace(varied_parts, original_, original_.options().seed, varied_parts,
                   Scrutiny::every_element)
      .first->second.judge;
}

}  // namespace braggbench
