// Signal masks, learned from the bright spots near each prediction.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/integration.h"
#include "model/spot_finding.hpp"
#include "reference/frames.hpp"
#include "reference/point_tree.hpp"

namespace braggbench::reference {

struct SignalMask {
  Eigen::Vector2d position;       // the shifted prediction
  GridPoint centre;               // the pixel that holds it
  std::vector<GridPoint> pixels;  // some may be off the panel
  bool is_doubtful = false;       // rounding could have given other pixels
};

class MaskLearner {
 public:
  // The problem must outlive it.
  MaskLearner(const bb_integration& problem, const FoundSpots& found);

  // Nothing if the prediction's lattice has no reference spot.
  std::optional<SignalMask> operator()(const bb_prediction& prediction) const;

 private:
  struct ReferenceSpot {
    Eigen::Vector3d place_mm;
    Eigen::Vector3d offset_mm;               // observed minus predicted
    std::vector<Eigen::Vector3d> pixels_mm;  // their centres, from the centroid
  };

  const bb_frames& frames_;
  // By lattice; each list is in the order that settles ties.
  std::vector<std::vector<ReferenceSpot>> references_;
  std::vector<PointTree> trees_;  // of their places
};

}  // namespace braggbench::reference
