// The smallest problem found on which a variant fails as it did on a case.
#pragma once

#include "validate/diagnosis/shrink.hpp"
#include "validate/port_validation.hpp"
#include "validate/problem_file.hpp"

namespace braggbench {

struct Reproducer {
  Shrunk shrunk;
  StoredOutputs outputs;  // what the variant made of it, if anything
  bool has_failed_again = false;
};

// A problem that timed out is left as it is, since each trial would cost the timeout.
Reproducer find_reproducer(const Target& target, const Problem& problem,
                           const JudgeOptions& options, Status failure, double timeout_s);

}  // namespace braggbench
