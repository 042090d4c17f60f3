// A coordinate file, and how its atoms scatter.
#pragma once

#include <string>

#include "experiment/structure/form_factors.hpp"

namespace braggbench {

struct StructureRecipe {
  std::string file;
  std::string space_group;  // if not empty, it replaces the file's
  FormFactorRecipe form_factors;
};

}  // namespace braggbench
