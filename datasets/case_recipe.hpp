// The recipes of simulation, background and direct_sum cases.
#pragma once

#include "datasets/case_file.hpp"
#include "experiment/nanobragg/recipe.hpp"
#include "experiment/structure/direct_sum_recipe.hpp"

namespace braggbench {

// Input files get absolute names.
Recipe read_recipe(const Case& source);

// Parts that direct_sum cases have too.
void read_flags(const TomlSection& file, Flags& flags);
StructureRecipe read_structure_recipe(const TomlSection& section);

DirectSumRecipe read_direct_sum_recipe(const Case& source);

}  // namespace braggbench
