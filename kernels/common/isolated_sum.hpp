// Structure factors for a simulation that starts from a model, in a process that loads no port.
#pragma once

#include "support/input_context.hpp"

namespace braggbench {

// Lets `context` sum in a child process. It uses a CPU port in fp64, so that every machine gets the
// same table.
void lend_isolated_sum(InputContext& context);

}  // namespace braggbench
