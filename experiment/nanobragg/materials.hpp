// Amorphous scatterers: built-in water and air, and tables of F against sin(theta) / lambda.
#pragma once

#include <string>

#include "experiment/nanobragg/recipe.hpp"
#include "model/background.hpp"

namespace braggbench {

inline constexpr double kAvogadro = 6.02214179e23;  // with nanoBragg's digits

// Approximations, which docs/kernels.md describes.
ScatteringCurve water_curve();
ScatteringCurve air_curve();

inline bool is_built_in_material(const std::string& name) {
  return name == "water" || name == "air";
}

Scatterer build_scatterer(const Layer& layer, double beam_size_m, InputContext& context);

// From the command line's MATERIAL:THICKNESS_MM[:DENSITY:MOLECULAR_WEIGHT].
Layer parse_layer(const std::string& text);

}  // namespace braggbench
