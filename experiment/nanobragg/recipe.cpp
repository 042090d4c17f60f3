#include "experiment/nanobragg/recipe.hpp"

#include <algorithm>

#include "support/input_error.hpp"

namespace braggbench {

Model model_named(std::string_view name) {
  const auto* found = std::find(kModelNames.begin(), kModelNames.end(), name);
  if (found == kModelNames.end()) {
    reject("unknown model '{}': it is physical, nanobragg or cctbx", name);
  }
  return static_cast<Model>(found - kModelNames.begin());
}

}  // namespace braggbench
