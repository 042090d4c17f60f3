// Tries a cell on a sample of stills and sweeps, also with the detector elsewhere.
#pragma once

#include "api/braggbench.hpp"
#include "experiment/refinement/lattice_refinement.hpp"
#include "reference/lattices.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

// Each still, and all sweeps together.
std::vector<expt::CaptureGroup> groups_of(std::vector<expt::Spotted>& sample);
// Strongest first.
reference::Spots vectors_of(const expt::CaptureGroup& group);
// Adds the group's spots as one frame. Of several near one place it takes the strongest, since
// a clump of false ones would otherwise count as many spots of one node.
void add_spots(Indexing& problem, const expt::CaptureGroup& group);

struct CellTrial {
  // Otherwise the cell or the geometry may be wrong.
  [[nodiscard]] bool explains_most() const { return 5 * explained_spots > 3 * spots; }

  std::vector<std::vector<CellAxes>> lattices;  // for each group
  double evidence = 0;                          // of their first lattices
  std::size_t spots = 0;
  std::size_t explained_spots = 0;
};

// The cell is primitive.
CellTrial try_cell(const WorkingPort& port, const Matrix3d& cell_A,
                   std::span<const expt::CaptureGroup> groups, std::uint32_t max_lattices);

// Across the beam, and for sweeps also along it. It is 0 unless the cell then has far more
// evidence.
Vector3d best_detector_shift_mm(const WorkingPort& port, const Matrix3d& cell_A,
                                std::span<const expt::CaptureGroup> groups, const Log& log);
void shift_detector(expt::Capture& capture, const Vector3d& shift_mm);
void tell_of_shift(const Log& log, const Vector3d& shift_mm);

}  // namespace braggbench
