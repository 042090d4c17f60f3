// The recipe of a direct_sum case.
#pragma once

#include "datasets/case_file.hpp"
#include "experiment/structure/direct_sum_recipe.hpp"

namespace braggbench {

DirectSumRecipe read_direct_sum_recipe(const Case& source);

}  // namespace braggbench
