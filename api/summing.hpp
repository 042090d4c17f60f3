// Structure factors on a port, by the route that suits the problem.
#pragma once

#include "api/braggbench.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

// Unless a variant was asked for, it takes `gridded` where that is the faster. The log is told
// which variant it is. It refuses an answer that holds no numbers.
std::vector<std::complex<double>> sum_on_port(const WorkingPort& port, const DirectSum& sum,
                                              const Log& log);

// For simulations that start from a model. It sums in fp64 on one of our own ports, which it keeps
// open: on the GPU if the options may use one, and else on the CPU.
SumSolver table_sums(EngineOptions options);

}  // namespace braggbench
