// Spots, and where a lattice's nodes would put them.
#pragma once

#include <span>

#include "experiment/dials/lists/tiles.hpp"
#include "experiment/lattices/crystal_symmetry.hpp"

namespace braggbench::expt {

struct Spot {
  std::uint32_t panel = 0;
  Vector2d point_px;
  double z = 0.5;  // in frames, from the start of its still or sweep
  double counts = 0;
};

// A spot with the geometry of its moment. The experiment's detector must outlive it.
struct Sighting {
  // For an experiment as `read_without_crystals` gives it, or for a still.
  Sighting(const Experiment& experiment, const Spot& spot);

  const Panel* panel;
  Vector2d point_px;
  Vector3d s0_per_A;
  Vector3d axis;        // 0 on a still
  Matrix3d to_crystal;  // turns a vector of the laboratory to the frame of the crystal's axes
  Vector3d spot_per_A;  // its scattering vector, in that frame
};

struct Foreseen {
  Vector3d s1_per_A;
  Vector2d point_px;
  // That brings the node onto the Ewald sphere: delta psi on a still, and delta phi on a sweep.
  double turn_rad = 0;
  // Predicted less observed: x and y in pixels, and a measure of that turn.
  Vector3d miss;
};

// The panel may have been moved, and the beam changed.
Foreseen foresee(const Sighting& sighting, const Vector3d& node_per_A, const Motion& motion,
                 const Vector3d& s0_per_A);

// The standard deviations of the three parts of misses, from their medians.
struct Scatter {
  explicit Scatter(std::span<const Vector3d> misses);

  // The turn, whose distribution has long tails, may be twice as far out.
  [[nodiscard]] bool admits(const Vector3d& miss, double most_sigmas) const;

  Vector3d sigmas;
};

// The small changes of a crystal that keep its symmetry: three turns, and then the free strains.
class CrystalMoves {
 public:
  CrystalMoves(const Matrix3d& direct_A, const CrystalSymmetry& symmetry)
      : direct_A_(symmetry.symmetrised(direct_A)), strains_(symmetry.free_strains(direct_A_)) {}

  [[nodiscard]] int count() const { return 3 + static_cast<int>(strains_.size()); }
  [[nodiscard]] Matrix3d moved_A(const Eigen::Ref<const Eigen::VectorXd>& moves) const;

 private:
  Matrix3d direct_A_;
  std::vector<Matrix3d> strains_;
};

}  // namespace braggbench::expt
