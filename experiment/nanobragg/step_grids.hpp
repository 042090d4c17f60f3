// nanoBragg's rules for completing a grid from any of its range, step and count.
#pragma once

#include <cstdint>

#include "experiment/nanobragg/flags.hpp"

namespace braggbench {

struct Grid {
  double range = 0;
  double step = 0;
  std::uint32_t count = 1;

  // For the grids that are centred on 0.
  [[nodiscard]] double offset(std::uint32_t point) const { return point * step - range / 2; }
};

Grid rotation_grid(const GridFlags& given);

// For divergence and dispersion.
Grid source_grid(const GridFlags& given);

}  // namespace braggbench
