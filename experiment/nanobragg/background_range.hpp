// Whether the tables of a background cover the angles that the detector sees.
#pragma once

#include <span>

#include "experiment/nanobragg/recipe.hpp"
#include "model/background.hpp"

namespace braggbench {

// Beyond a table's ends F follows a straight line. This refuses a table whose line falls below 0
// on a pixel, which would get negative photons. The layers are those of the scatterers.
void require_covering_tables(const Background& background, std::span<const Layer> layers);

}  // namespace braggbench
