// From the spots of stills and sweeps to refined lattices, with the cell given or not.
#pragma once

#include "api/captures/capture_search.hpp"
#include "experiment/refinement/lattice_refinement.hpp"

namespace braggbench {

class LatticeFinder {
 public:
  // It refuses a cell that contradicts the space group.
  explicit LatticeFinder(const CrystalOptions& options);

  // From the first captures that have spots enough, it learns a cell or checks the given one.
  // `spotted` returns one, or nothing if it is damaged.
  using SpotSource = std::function<std::optional<expt::Spotted>(std::size_t, Crew::Worker&)>;
  void learn_cell(Crew& crew, const SpotSource& spotted);
  // The same from a sample that is at hand, which it may change.
  void learn_from(const WorkingPort& port, std::vector<expt::Spotted>& sample, const Log& log);

  // Each adds lattices to the captures. Several threads may call them at once.
  void index_stills(const WorkingPort& port, const expt::CaptureGroup& stills,
                    std::size_t threads) const;
  // Sweeps that one lattice explains are taken for one crystal.
  void index_sweeps(const WorkingPort& port, expt::CaptureGroup sweeps, const Log& log) const;

  // Without any lattice as yet.
  [[nodiscard]] FoundCrystals crystals() const { return {symmetry_.name(), {}, proposals_}; }

 private:
  // The lattices of each group, in the setting of the cell.
  [[nodiscard]] std::vector<std::vector<Matrix3d>> search(
      const WorkingPort& port, std::span<const expt::CaptureGroup> groups,
      std::uint32_t usual_count) const;
  void learn_cell_from(const WorkingPort& port, std::vector<expt::Spotted>& sample, const Log& log);
  void check_cell_on(const WorkingPort& port, std::vector<expt::Spotted>& stills, const Log& log);

  CrystalOptions options_;
  CrystalSymmetry symmetry_;
  std::optional<Matrix3d> cell_A_;
  std::vector<BravaisProposal> proposals_;
  // A cell that the stills show more clearly than the given one. A wrong cell can fit some planes
  // of its lattices.
  std::optional<Matrix3d> rival_A_;
  Vector3d shift_of_stills_mm_ = Vector3d::Zero();  // for their detector
};

void add_lattices(std::size_t capture, const expt::Spotted& spotted,
                  std::vector<IndexedLattice>& to);

}  // namespace braggbench
