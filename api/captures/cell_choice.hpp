// Chooses one cell for a sample of stills and sweeps, and proposes its Bravais lattices.
#pragma once

#include "api/braggbench.hpp"
#include "experiment/refinement/lattice_refinement.hpp"
#include "reference/lattices.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

// Adds the group's spots as one frame. Of several near one place it takes the strongest, since
// a clump of false ones would otherwise count as many spots of one node.
void add_spots(Indexing& problem, const expt::CaptureGroup& group);

struct ChosenCell {
  Matrix3d niggli_A;
  std::vector<BravaisProposal> proposals;
};

// It leaves lattices in the sample.
std::optional<ChosenCell> choose_cell(const WorkingPort& port, std::vector<expt::Spotted>& sample,
                                      std::optional<double> longest_axis_A, const Log& log);

}  // namespace braggbench
