// Which pixels of a frame are nearer to one prediction than to its neighbours.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <vector>

#include "model/integration.h"
#include "reference/frames.hpp"

namespace braggbench::reference {

// Rows and columns from its centre pixel that belong to a prediction, at most.
inline constexpr int kWindowReach = 26;

GridPoint centre_pixel(const bb_prediction& prediction);

struct Territory {
  std::vector<GridPoint> neighbours;  // from the centre pixel to theirs
  bool is_doubled = false;            // another prediction has the same centre pixel
  std::optional<double> spacing;      // to the nearest of them that is of the same lattice

  [[nodiscard]] bool holds(GridPoint offset) const {
    return std::max(std::abs(offset.x), std::abs(offset.y)) <= kWindowReach &&
           std::all_of(neighbours.begin(), neighbours.end(), [&](GridPoint other) {
             return offset.squared_length() < (offset - other).squared_length();
           });
  }
};

// Of the predictions that are summed on a frame, by their numbers.
using Territories = std::map<std::uint32_t, Territory>;

Territories territories_on(const bb_integration& problem, std::uint32_t frame);

}  // namespace braggbench::reference
