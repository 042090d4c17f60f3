// The recipe of a simulation or background case.
#pragma once

#include "datasets/case_file.hpp"
#include "datasets/recipe.hpp"

namespace braggbench {

// Input files get absolute names.
Recipe read_recipe(const Case& source);

}  // namespace braggbench
