// The background that each tile has, beside that which its resolution ring would give it.
#pragma once

#include <vector>

#include "experiment/dials/shadows/tiles.hpp"

namespace braggbench::shadows {

// In photons, or rather in the units in which the variance is the mean. Both are 0 where
// a tile has a Bragg spot or no valid pixel, or its ring has no background.
struct TileBackground {
  float seen = 0;
  float expected = 0;
};

// By tile. `gain` is the least that a photon may count; noisier frames are taken as they are.
std::vector<TileBackground> compare_with_rings(const Tiling& tiling, const FrameSums& sums,
                                               double gain);

}  // namespace braggbench::shadows
