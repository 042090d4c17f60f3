// Turns a recipe into problems. Here a model becomes plain data: kernels never see its name.
#pragma once

#include "experiment/nanobragg/recipe.hpp"
#include "model/exposure.hpp"

namespace braggbench {

Exposure build_exposure(Recipe recipe, InputContext& context);

}  // namespace braggbench
