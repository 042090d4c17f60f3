// What the headers in model/ promise a port, for problems that no case has built.
#pragma once

#include "datasets/problem_data.hpp"

namespace braggbench {

// Throws an InputError that names the first broken promise. The numbers must be finite.
void require_valid(const ProblemData& data);

}  // namespace braggbench
