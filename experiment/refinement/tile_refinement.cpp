#include "experiment/refinement/tile_refinement.hpp"

#include <map>

#include <Eigen/SparseCholesky>

namespace braggbench::expt {
namespace {

constexpr std::size_t kLeastSpotsOfCrystal = 6;
constexpr int kRoundsWithRejection = 6;
constexpr int kMostRounds = 40;
constexpr double kMostSigmasOfTileSpot = 4;
// A still's delta psi is no error of measurement, and its mean is not 0. At full weight that mean
// would push all tiles outwards or inwards, so it only holds each crystal's tilt.
constexpr double kWeightOfTurn = 0.25;
// Turning all tiles and all crystals about the beam changes nothing. So each step is damped as if
// the crystals were known so well, and it is the tiles that turn.
constexpr double kSigmaAboutBeamRad = 1e-3;
constexpr double kLooseCrystalSigma = 0.05;  // of the other turns in radians, and of a strain
constexpr double kTileSigma = 10;            // in mm, and as good as none in radians

using SparseMatrix = Eigen::SparseMatrix<double>;

class TileRefiner {
 public:
  TileRefiner(std::vector<FittedTile>& tiles, std::vector<Crystal>& crystals,
              std::vector<TileSpot>& spots)
      : tiles_(tiles), crystals_(crystals), spots_(spots) {
    for (const Crystal& crystal : crystals)
      symmetries_.try_emplace(crystal.hall_symbol, crystal.hall_symbol);
  }

  bool refine() {
    update_misses();
    for (TileSpot& spot : spots_) {
      spot.first_miss = spot.miss;
      spot.is_used = spot.miss.allFinite();
    }
    for (int round = 0; round < kMostRounds; ++round) {
      if (round < kRoundsWithRejection && !choose_spots()) return true;
      const bool has_settled = take_step() && round >= kRoundsWithRejection;
      update_misses();
      if (!has_settled && round + 1 < kMostRounds) continue;
      find_errors();
      return has_settled;
    }
    return false;
  }

 private:
  [[nodiscard]] static Vector3d miss_of(const TileSpot& spot, const Matrix3d& reciprocal,
                                        const Motion& motion) {
    return foresee(spot.sighting, reciprocal * spot.index, motion, spot.sighting.s0_per_A).miss;
  }

  void update_misses() {
    for (TileSpot& spot : spots_)
      spot.miss =
          miss_of(spot, crystals_[spot.crystal].direct_A.inverse(), tiles_[spot.tile].motion());
  }

  // A tile that is far off has no outliers for that, so a miss counts from its panel's median.
  // Returns whether any tile has spots enough.
  bool choose_spots() {
    std::map<const Panel*, std::array<std::vector<double>, 2>> by_panel;
    for (const TileSpot& spot : spots_) {
      for (int axis = 0; axis < 2 && spot.miss.allFinite(); ++axis)
        by_panel[spot.sighting.panel].at(axis).push_back(spot.miss[axis]);
    }
    if (by_panel.empty()) return false;
    for (auto& [panel, misses] : by_panel) {
      for (std::vector<double>& along : misses) std::ranges::sort(along);
    }
    const auto excess_of = [&](const TileSpot& spot) -> Vector3d {
      const auto& [x, y] = by_panel.at(spot.sighting.panel);
      return spot.miss - Vector3d(x[x.size() / 2], y[y.size() / 2], 0);
    };
    std::vector<Vector3d> excesses;
    for (const TileSpot& spot : spots_) {
      if (spot.miss.allFinite()) excesses.push_back(excess_of(spot));
    }
    const Scatter scatter(excesses);
    weights_ = scatter.sigmas.cwiseInverse();
    weights_.z() *= kWeightOfTurn;
    for (TileSpot& spot : spots_)
      spot.is_used =
          spot.miss.allFinite() && scatter.admits(excess_of(spot), kMostSigmasOfTileSpot);

    drop_sparse(&TileSpot::crystal, crystals_.size(), kLeastSpotsOfCrystal);
    const std::vector<std::size_t> counts =
        drop_sparse(&TileSpot::tile, tiles_.size(), kLeastSpotsOfTile);
    for (std::size_t n = 0; n < tiles_.size(); ++n) {
      tiles_[n].is_refined = counts[n] >= kLeastSpotsOfTile;
      if (!tiles_[n].is_refined) tiles_[n].moves.setZero();
    }
    return std::ranges::any_of(tiles_, &FittedTile::is_refined);
  }

  std::vector<std::size_t> drop_sparse(std::size_t TileSpot::*owner, std::size_t owners,
                                       std::size_t least) {
    std::vector<std::size_t> counts(owners);
    for (const TileSpot& spot : spots_) counts[spot.*owner] += spot.is_used ? 1 : 0;
    for (TileSpot& spot : spots_) spot.is_used = spot.is_used && counts[spot.*owner] >= least;
    return counts;
  }

  // A crystal's or a tile's parameters: where they start, and the part after a small step in each.
  template <class State>
  struct Block {
    Eigen::Index first;
    std::vector<State> stepped;
  };

  // One step of Gauss and Newton. The normal matrix couples each crystal only to the tiles, so its
  // sparse factors cost little. Returns whether the step was within a tenth of the errors.
  bool take_step() {
    constexpr double kStep = 1e-7;
    std::vector<double> dampings;
    std::vector<Block<Motion>> tile_blocks;
    for (const FittedTile& tile : tiles_) {
      Block<Motion>& block = tile_blocks.emplace_back(Block<Motion>{std::ssize(dampings), {}});
      for (const auto& freedom : tile.freedoms.colwise()) {
        FittedTile moved = tile;
        moved.moves += kStep * freedom;
        block.stepped.push_back(moved.motion());
        dampings.push_back(1 / kTileSigma);
      }
    }
    std::vector<CrystalMoves> crystal_moves;
    std::vector<Block<Matrix3d>> crystal_blocks;
    for (Crystal& crystal : crystals_) {
      const CrystalMoves& moves =
          crystal_moves.emplace_back(crystal.direct_A, symmetries_.at(crystal.hall_symbol));
      crystal.direct_A = moves.moved_A(Eigen::VectorXd::Zero(moves.count()));
      Block<Matrix3d>& block =
          crystal_blocks.emplace_back(Block<Matrix3d>{std::ssize(dampings), {}});
      for (int n = 0; n < moves.count(); ++n) {
        block.stepped.emplace_back(
            moves.moved_A(kStep * Eigen::VectorXd::Unit(moves.count(), n)).inverse());
        dampings.push_back(1 / (n == 2 ? kSigmaAboutBeamRad : kLooseCrystalSigma));
      }
    }

    std::vector<Eigen::Triplet<double>> entries;
    entries.reserve(dampings.size());
    std::vector<double> residuals(dampings.size());
    for (int n = 0; n < std::ssize(dampings); ++n) entries.emplace_back(n, n, dampings[n]);
    for (const TileSpot& spot : spots_) {
      if (!spot.is_used) continue;
      const Matrix3d reciprocal = crystals_[spot.crystal].direct_A.inverse();
      const Motion motion = tiles_[spot.tile].motion();
      const Vector3d miss = miss_of(spot, reciprocal, motion);
      const auto add = [&](Eigen::Index column, const Vector3d& stepped_miss) {
        for (int part = 0; part < 3; ++part)
          entries.emplace_back(residuals.size() + part, column,
                               weights_[part] * (stepped_miss - miss)[part] / kStep);
      };
      const auto& [first_of_tile, motions] = tile_blocks[spot.tile];
      for (int n = 0; n < std::ssize(motions); ++n)
        add(first_of_tile + n, miss_of(spot, reciprocal, motions[n]));
      const auto& [first_of_crystal, reciprocals] = crystal_blocks[spot.crystal];
      for (int n = 0; n < std::ssize(reciprocals); ++n)
        add(first_of_crystal + n, miss_of(spot, reciprocals[n], motion));
      for (int part = 0; part < 3; ++part) residuals.push_back(weights_[part] * miss[part]);
    }
    SparseMatrix jacobian(std::ssize(residuals), std::ssize(dampings));
    jacobian.setFromTriplets(entries.begin(), entries.end());
    const auto weighted = Eigen::VectorXd::Map(residuals.data(), jacobian.rows());
    factors_.compute(jacobian.transpose() * jacobian);
    const Eigen::VectorXd step = factors_.solve(jacobian.transpose() * -weighted);
    if (!step.allFinite())
      reject("the refinement has diverged; check that the spots belong to the list");
    // The rows of the damping are as many as the parameters.
    variance_ = weighted.squaredNorm() / std::max<double>(jacobian.rows() - 2 * jacobian.cols(), 1);

    for (std::size_t n = 0; n < crystals_.size(); ++n)
      crystals_[n].direct_A =
          crystal_moves[n].moved_A(step.segment(crystal_blocks[n].first, crystal_moves[n].count()));

    for (std::size_t n = 0; n < tiles_.size(); ++n)
      tiles_[n].moves +=
          tiles_[n].freedoms * step.segment(tile_blocks[n].first, tiles_[n].freedoms.cols());
    return (jacobian * step).squaredNorm() < 0.1;
  }

  // From the tiles' part of the inverse of the last normal matrix.
  void find_errors() {
    Eigen::Index first = 0;
    for (FittedTile& tile : tiles_) {
      const Eigen::Index count = tile.freedoms.cols();
      Eigen::MatrixXd units = Eigen::MatrixXd::Zero(factors_.rows(), count);
      units.middleRows(first, count).setIdentity();
      const Eigen::MatrixXd covariance =
          variance_ * factors_.solve(units).eval().middleRows(first, count);
      if (tile.is_refined)
        tile.errors =
            (tile.freedoms * covariance * tile.freedoms.transpose()).diagonal().cwiseSqrt();
      first += count;
    }
  }

  std::vector<FittedTile>& tiles_;
  std::vector<Crystal>& crystals_;
  std::vector<TileSpot>& spots_;
  std::map<std::string, CrystalSymmetry> symmetries_;
  Vector3d weights_;
  Eigen::SimplicialLDLT<SparseMatrix> factors_;
  double variance_ = 1;  // of a weighted miss
};

}  // namespace

FittedTile movable_tile(const Tile& tile, const Detector& detector, bool is_whole) {
  FittedTile fitted{centre_mm(tile, detector), Eigen::MatrixXd::Zero(6, is_whole ? 5 : 3)};
  if (is_whole) {
    fitted.freedoms.setIdentity();
    return fitted;
  }
  const Panel& panel = detector.panels().at(tile.panels.front());
  fitted.freedoms.col(0).head<3>() = panel.fast;
  fitted.freedoms.col(1).head<3>() = panel.slow;
  fitted.freedoms.col(2).tail<3>() = panel.fast.cross(panel.slow);
  return fitted;
}

bool refine_tiles(std::vector<FittedTile>& tiles, std::vector<Crystal>& crystals,
                  std::vector<TileSpot>& spots) {
  return TileRefiner(tiles, crystals, spots).refine();
}

}  // namespace braggbench::expt
