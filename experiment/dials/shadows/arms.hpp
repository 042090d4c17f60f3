// The arm of a beamstop: a strip across the rings, which air scatter behind it may leave only dim.
#pragma once

#include <vector>

#include "experiment/dials/shadows/photon_table.hpp"

namespace braggbench::shadows {

// The tiles along the middle of such strips, in any order and with repeats. They must be
// darker than is usually asked by the factor `darker`, of 1 or less.
std::vector<Place> find_arms(const Tiling& tiling, const TiledPanel& panel,
                             const PhotonTable& table, double darker);

}  // namespace braggbench::shadows
