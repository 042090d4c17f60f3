// Spots of crystals in known orientations, among false ones.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "datasets/draws.hpp"
#include "model/indexing.hpp"

namespace braggbench {

struct PlantingRecipe {
  Matrix3d cell_A;  // primitive; the rows are a, b and c
  double wavelength_A = 1;
  double dmin_A = 2.5;
  double wedge_rad = 0;  // through which a crystal turns
  std::uint32_t frame_count = 1;
  double hit_share = 1;  // the other frames have no spot
  // The least and the most, like the next.
  std::array<std::uint32_t, 2> crystals{1, 1};
  std::array<std::uint32_t, 2> spots_of_crystal{60, 100};
  double false_share = 0.2;
  double cell_error = 0;        // every crystal is larger than the cell by this share
  double cell_scatter = 0.003;  // and each of its axes by up to this one
};

struct PlantedFrames {
  Indexing problem;                           // with room for the most crystals
  std::vector<std::vector<Matrix3d>> truths;  // for each frame
};

PlantedFrames plant_lattices(const PlantingRecipe& recipe, random::Draws& draws);

}  // namespace braggbench
