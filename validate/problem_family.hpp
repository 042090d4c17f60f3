// A problem and the siblings that a port meets beside it, each with its judge.
#pragma once

#include <cstdint>
#include <map>

#include "validate/judge.hpp"

namespace braggbench {

// A sibling, with a judge that leans on the original's.
struct JudgedSibling {
  JudgedSibling(Judge& original, std::uint64_t seed, std::uint64_t varied_parts, Scrutiny scrutiny);

  SharedProblem problem;
  Judge judge;
};

// A member is named by the set of parts that it varies, so the problem itself is 0. Siblings follow
// from the seed and are made when first needed, so a parent and its child agree on them.
class ProblemFamily {
 public:
  // The problem must outlive it.
  ProblemFamily(const Problem& problem, JudgeOptions options) : original_(problem, options) {}
  ProblemFamily(const ProblemFamily&) = delete;
  ProblemFamily& operator=(const ProblemFamily&) = delete;
  ~ProblemFamily() = default;

  Judge& judge(std::uint64_t varied_parts = 0);
  const Problem& problem(std::uint64_t varied_parts = 0) { return judge(varied_parts).problem(); }

 private:
  Judge original_;
  std::map<std::uint64_t, JudgedSibling> siblings_;
};

}  // namespace braggbench
