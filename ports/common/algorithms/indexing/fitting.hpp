// Fits the best turned cells to all spots that are left, in double precision.
#pragma once

#include "ports/common/algorithms/indexing/scene.hpp"

namespace braggbench::ports {

// (F^T F - 1) / 2, where basis = cell F.
BB_INLINE Mat3 strain_of(const Mat3& basis_A, const IndexingPlan& plan) {
  const Mat3 deformation = plan.inverse_cell_per_A * basis_A;
  return 0.5 * (transposed(deformation) * deformation + diagonal(-1));
}

BB_INLINE bool is_overstrained(const Mat3& basis_A, const IndexingPlan& plan) {
  const double most_strain = 0.999 * plan.most_strain;
  return !(squared_norm(strain_of(basis_A, plan)) < most_strain * most_strain);
}

// The basis with one of its axes put where the cell has it, relative to the other two.
BB_INLINE Mat3 with_axis_rebuilt(Mat3 basis_A, int axis, const IndexingPlan& plan) {
  const auto rolled = [](const Mat3& m) { return Mat3{m.y, m.z, m.x}; };
  Mat3 cell_A = inverse(plan.inverse_cell_per_A);
  const double hand = determinant(basis_A) * determinant(cell_A) > 0 ? 1 : -1;
  for (int first = 0; first < 3; ++first, basis_A = rolled(basis_A), cell_A = rolled(cell_A)) {
    if (first != axis) continue;
    const Vec3 parts = cell_A.x * inverse({cell_A.y, cell_A.z, cross(cell_A.y, cell_A.z)});
    basis_A.x = parts * Mat3{basis_A.y, basis_A.z, hand * cross(basis_A.y, basis_A.z)};
  }
  return basis_A;
}

struct FitCell {
  static constexpr bool kHasFewTeams = true;
  IndexingScene scene;

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    FrameSearch& search = scene.searches[number / kFittedCells];
    if (search.spot_count == 0) return;
    const int place = static_cast<int>(number % kFittedCells);
    const int chosen = search.cells_A.best[place];
    Fit fit{search.cells_A.trials[chosen], 0};
    if (search.cells_A.scores[chosen] > 0)
      fit = best_fit(team, scene.spots_of(number / kFittedCells), search.left_count, fit.basis_A);
    team.once([&] {
      search.fits_A.trials[place] = fit.basis_A;
      search.fits_A.scores[place] = static_cast<float>(fit.score);
    });
  }

 private:
  struct Fit {
    Mat3 basis_A;
    double score;  // 0 for a useless one
  };

  // Along an axis near the beam, a still has only a few indices. So a fit can find the two other
  // axes and tilt that one. If it is overstrained but indexes many spots, each axis is tried anew.
  template <class Team>
  BB_STEP Fit best_fit(Team& team, const FrameSpots& spots, int left_count,
                       const Mat3& trial_A) const {
    const Fit first = fitted(team, spots, trial_A);
    if (!is_overstrained(first.basis_A, scene.plan)) return first;

    Fit best{first.basis_A, 0};
    if (evidence_of(first.score, left_count, scene.plan.chance) < double{BB_LEAST_EVIDENCE})
      return best;
    for (int axis = 0; axis < 3; ++axis) {
      const Fit anew = fitted(team, spots, with_axis_rebuilt(first.basis_A, axis, scene.plan));
      if (!is_overstrained(anew.basis_A, scene.plan) && anew.score > best.score) best = anew;
    }
    return best;
  }

  // At first the outer nodes are far from their spots, so the inner ones lead.
  template <class Team>
  BB_STEP Fit fitted(Team& team, const FrameSpots& spots, Mat3 basis_A) const {
    constexpr int kRounds = 12;
    double slack = scene.plan.most_strain / 3;
    for (int round = 0; round < kRounds; ++round, slack *= 0.6)
      basis_A = improved(team, spots, basis_A, slack);
    return {basis_A, score_of(team, spots, basis_A)};
  }

  // A step of least squares that moves each node q to (1 + D) q. `slack` is the share of its length
  // by which a node may still be off. The cell is restrained where the spots leave it open.
  template <class Team>
  BB_STEP Mat3 improved(Team& team, const FrameSpots& spots, const Mat3& basis_A,
                        double slack) const {
    struct Sums {
      Mat3 squares;
      Mat3 products;
    };
    const TrialLattice lattice(basis_A);
    const double reach_per_A = 1.25 * scene.plan.tolerance_per_A;
    const auto sums = team.template sum<Sums>(spots.count, [&](Sums& to, int n) {
      if (spots.is_left[n] == 0) return;
      const Vec3 node = lattice.node_per_A(spots.per_A[n]);
      const Vec3 miss = spots.per_A[n] - node;
      const double squared_reach = reach_per_A * reach_per_A + slack * slack * dot(node, node);
      if (dot(miss, miss) >= squared_reach) return;
      const double precision = 1 / squared_reach;
      const Vec3 weighted = (1 - dot(miss, miss) * precision) * precision * node;
      to = {to.squares + outer(node, weighted), to.products + outer(miss, weighted)};
    });
    const double stiffness = 1 / (scene.plan.most_strain * scene.plan.most_strain);
    const Mat3 change = (sums.products + stiffness * strain_of(basis_A, scene.plan)) *
                        inverse(sums.squares + diagonal(stiffness));
    return basis_A * inverse(diagonal(1) + change);
  }

  template <class Team>
  BB_STEP double score_of(Team& team, const FrameSpots& spots, const Mat3& basis_A) const {
    const TrialLattice lattice(basis_A);
    const double precision = 1 / (scene.plan.tolerance_per_A * scene.plan.tolerance_per_A);
    return total_over(team, spots.count, [&](int n) {
      const Vec3 miss = spots.per_A[n] - lattice.node_per_A(spots.per_A[n]);
      return spots.is_left[n] == 0 ? 0 : larger(1 - dot(miss, miss) * precision / 1.5, 0.0);
    });
  }
};

}  // namespace braggbench::ports
