// The structure factors of a simulation that starts from a model.
#pragma once

#include "api/braggbench.hpp"

namespace braggbench {

// Makes those sums in fp64 on one of our own ports, whatever port and variant the options name: on
// the GPU if they may use one, and else on the CPU. It keeps that port open.
SumSolver table_sums(EngineOptions options);

}  // namespace braggbench
