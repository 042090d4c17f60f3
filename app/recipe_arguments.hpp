// What `simulate` and `check` share: a recipe from the command line.
#pragma once

#include "app/commands.hpp"
#include "experiment/nanobragg/recipe.hpp"

namespace braggbench::app {

// The model is `physical` unless the arguments or their case say otherwise.
Recipe recipe_from(const RecipeArguments& arguments);

}  // namespace braggbench::app
