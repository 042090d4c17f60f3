// The structure factors of a simulation that starts from a model.
#pragma once

#include "api/braggbench.hpp"
#include "support/input_context.hpp"

namespace braggbench {

// Lets `context` sum in this process. It sums in fp64 on one of our own ports, whatever port and
// variant the options name: on the GPU if they may use one, and else on the CPU.
void lend_table_sums(const EngineOptions& options, InputContext& context);

}  // namespace braggbench
