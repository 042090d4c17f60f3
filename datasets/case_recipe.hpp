// The recipe of a simulation or background case.
#pragma once

#include "datasets/case_file.hpp"
#include "experiment/nanobragg/recipe.hpp"

namespace braggbench {

// Input files get absolute names.
Recipe read_recipe(const Case& source);

// Parts that direct_sum cases have too.
void read_flags(const TomlSection& file, Flags& flags);
StructureRecipe read_structure_recipe(const TomlSection& section);

}  // namespace braggbench
