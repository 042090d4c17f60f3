// What `simulate` and `check` share: a recipe from the command line.
#include "app/commands.hpp"
#include "app/console.hpp"
#include "datasets/case_recipe.hpp"
#include "experiment/nanobragg/materials.hpp"
#include "validate/cases.hpp"

namespace braggbench::app {
namespace {

// nanoBragg silently reuses the dump of an earlier run whenever -hkl is absent. Beside -default_F
// that is rarely meant, so there it takes an explicit -dump.
void consider_earlier_dump(Flags& flags) {
  const std::string& dump = flags.crystal.dump_file;
  if (flags.given.contains("-hkl") || flags.given.contains("-dump") ||
      !std::filesystem::exists(dump))
    return;
  if (flags.given.contains("-default_F")) {
    say(fmt::format(
        "warning: nanoBragg.c would take F from the {0} that lies here; to do so, add -dump {0}",
        dump));
  } else {
    say(fmt::format("without -hkl, taking F from {}, which an earlier run left", dump));
    flags.given.insert("-dump");
  }
}

}  // namespace

Recipe recipe_from(const RecipeArguments& arguments) {
  Recipe recipe;
  if (!arguments.case_name.empty()) recipe = read_recipe(find_case(arguments.case_name));
  if (!arguments.model.empty()) recipe.model = model_named(arguments.model);
  parse_flags(arguments.flags, {}, recipe.flags);
  for (const std::string& layer : arguments.layers) recipe.background.push_back(parse_layer(layer));
  if (!arguments.structure.file.empty()) {
    recipe.structure = arguments.structure;
    recipe.anomalous_per_wavelength = true;
  }
  if (!arguments.mtz_columns.empty()) recipe.mtz_columns = arguments.mtz_columns;
  if (arguments.case_name.empty() && !recipe.structure && recipe.has_crystal())
    consider_earlier_dump(recipe.flags);
  return recipe;
}

}  // namespace braggbench::app
