// Signal masks, learned from the pixels round the predictions of the neighbourhood.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "reference/neighbourhoods.hpp"

namespace braggbench::reference {

struct SignalMask {
  int status = BB_NO_REFERENCE;                        // or BB_TOO_WIDE, or BB_SUMMED
  Eigen::Vector2d position = Eigen::Vector2d::Zero();  // the shifted prediction
  GridPoint centre;                                    // the pixel that holds the prediction
  std::vector<GridPoint> pixels;                       // some may be off the panel
  std::set<GridPoint> tails;                           // those of them that may be missing
  std::set<GridPoint> cut_off;  // of the ellipse, because they are too near the lattice's next spot
  bool is_doubtful = false;     // rounding could have given other pixels
};

class MaskLearner {
 public:
  // The problem must outlive it.
  explicit MaskLearner(const bb_integration& problem);

  // For a prediction that has a frame. Stills are to be asked for in their order.
  SignalMask operator()(std::uint32_t number);

 private:
  void learn_from(std::uint32_t first_frame, std::uint32_t end_frame);

  const bb_integration& problem_;
  const bb_frames& frames_;
  std::map<std::uint32_t, Neighbourhoods> lattices_;  // of the sweep, or of the latest still
};

}  // namespace braggbench::reference
