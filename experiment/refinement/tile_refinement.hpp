// Refines the places of a detector's tiles together with the crystals of many stills.
// docs/processing.md gives the method.
#pragma once

#include "experiment/refinement/sightings.hpp"

namespace braggbench::expt {

inline constexpr std::size_t kLeastSpotsOfTile = 15;

struct TileSpot {
  Sighting sighting;
  Vector3d index;
  std::size_t crystal;
  std::size_t tile;
  // These three are results.
  Vector3d first_miss = Vector3d::Zero();
  Vector3d miss = Vector3d::Zero();
  bool is_used = false;
};

// A shift of the centre in mm, and then a turn about it in radians, both in the laboratory.
using TileMoves = Eigen::Matrix<double, 6, 1>;

struct FittedTile {
  [[nodiscard]] Motion motion() const {
    return motion_of(moves.head<3>(), moves.tail<3>(), centre_mm);
  }

  Vector3d centre_mm;
  Eigen::Matrix<double, 6, Eigen::Dynamic> freedoms;  // a column for each way in which it may move
  bool is_refined = false;
  TileMoves moves = TileMoves::Zero();
  TileMoves errors = TileMoves::Zero();  // standard deviations
};

// The whole detector may shift and tilt. Any smaller tile may shift and turn within its plane.
FittedTile movable_tile(const Tile& tile, const Detector& detector, bool is_whole);

// Returns whether it has converged.
bool refine_tiles(std::vector<FittedTile>& tiles, std::vector<Crystal>& crystals,
                  std::vector<TileSpot>& spots);

}  // namespace braggbench::expt
