// Turns a recipe into problems. Here a model becomes plain data: kernels never see its name.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "experiment/nanobragg/recipe.hpp"
#include "model/exposure.hpp"

namespace braggbench {

Exposure build_exposure(Recipe recipe, InputContext& context);

}  // namespace braggbench
