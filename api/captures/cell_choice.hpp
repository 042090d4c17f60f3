// Chooses one cell for a sample of stills and sweeps, and proposes its Bravais lattices.
#pragma once

#include "api/captures/cell_trials.hpp"

namespace braggbench {

struct ChosenCell {
  Matrix3d niggli_A;
  std::vector<BravaisProposal> proposals;
  Vector3d detector_shift_mm;  // that the sample needed, and has been given
};

// It leaves lattices in the sample.
std::optional<ChosenCell> choose_cell(const WorkingPort& port, std::vector<expt::Spotted>& sample,
                                      std::optional<double> longest_axis_A, const Log& log);

}  // namespace braggbench
