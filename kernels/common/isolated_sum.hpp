// Structure factors from a port, for `sfcalc` and for simulations that start from a model.
#pragma once

#include <complex>
#include <string>
#include <vector>

#include "support/input_context.hpp"
#include "model/direct_sum.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

std::vector<std::complex<double>> sum_on_port(const WorkingPort& port,
                                              const DirectSumProblem& problem);

// The fastest CPU port, which gives the same table on every machine, or else the fastest of all.
enum class SolverChoice { cpu, fastest };

// Lets `context` compute amplitudes, in fp64 and in a child process, so the caller loads no port.
void lend_direct_sum_solver(InputContext& context, SolverChoice choice, DeviceChoice device = {});

}  // namespace braggbench
