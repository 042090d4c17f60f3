// nanoBragg's random rotations, reproduced so that a seed gives the same crystal.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "experiment/nanobragg/recipe.hpp"
#include "support/geometry.hpp"

namespace braggbench {

// Park and Miller's generator behind a Bays-Durham shuffle of 32 entries.
class ShuffledMinimalStandard {
 public:
  explicit ShuffledMinimalStandard(int seed);
  // In (0, 1), before any rounding to float.
  double next();

 private:
  std::int64_t advance();

  std::int64_t state_;
  std::int64_t last_;
  std::array<std::int64_t, 32> table_{};
};

// A rotation by at most `largest_angle_rad`. Every model takes the cube root in float; all but
// `cctbx` also round the draws and the angle to float.
Matrix3d cap_rotation(ShuffledMinimalStandard& random, double largest_angle_rad, Model model);

// Nine numbers for each domain, by rows.
std::vector<double> mosaic_domains(const Recipe& recipe, InputContext& context);

}  // namespace braggbench
