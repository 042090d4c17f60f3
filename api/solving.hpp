// Solves one problem on a port, and refuses an answer that holds no numbers.
#pragma once

#include "api/braggbench.hpp"
#include "model/reciprocal_map.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

std::vector<std::complex<double>> sum_on_port(const WorkingPort& port, const DirectSum& sum);
// For simulations that start from a model. It sums in fp64 on one of our own ports, which it keeps
// open: on the GPU if the options may use one, and else on the CPU.
SumSolver table_sums(EngineOptions options);

// The rest throw the error of a frame's reader, if that is why they failed.
FoundSpots find_spots(const WorkingPort& port, const SpotFinding& search);
std::vector<bb_reflection> integrate(const WorkingPort& port, const Integration& integration);
// If the port offers buffers, the transform reads the map where it is on the device. If the port
// declines the transform, a CPU port makes it, and the log is told so.
MappedFrames map_frames(const WorkingPort& port, const ReciprocalMap& problem, const Log& log = {});

}  // namespace braggbench
