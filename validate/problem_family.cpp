#include "validate/problem_family.hpp"

#include "kernels/common/variation.hpp"

namespace braggbench {

JudgedSibling::JudgedSibling(Judge& original, std::uint64_t seed, std::uint64_t varied_parts,
                             Scrutiny scrutiny)
    : problem(problem_from(sibling_of(data_of(original.problem()), seed, varied_parts))),
      judge(*problem, original, seed, scrutiny) {}

Judge& ProblemFamily::judge(std::uint64_t varied_parts) {
  if (varied_parts == 0) return original_;
  return siblings_
      .try_emplace(varied_parts, original_, original_.options().seed, varied_parts,
                   Scrutiny::every_element)
      .first->second.judge;
}

}  // namespace braggbench
