// The recipe of a direct_sum case.
#include <algorithm>
#include <cmath>

#include "datasets/case_recipe.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

GeneratedModel read_generated_model(const TomlSection& section) {
  section.allow_only({"cell", "space_group", "count", "copies", "anisotropic_fraction", "seed"});
  section.require({"count"});
  GeneratedModel model;
  const std::vector<double> cell = section.numbers("cell", 6);
  model.cell = cell_in_radians({cell[0], cell[1], cell[2], cell[3], cell[4], cell[5]});
  model.space_group = section.text("space_group", model.space_group);
  model.seed = section.integer("seed", 1, 0);
  model.atom_count =
      section.integer("count", 1, 1, static_cast<std::int64_t>(limits::kAtomsInCell));
  model.copy_count = section.integer("copies", 1, 1, 100000);
  model.anisotropic_fraction = section.not_negative("anisotropic_fraction").value_or(0);
  return model;
}

GeneratedIndices read_generated_indices(const TomlSection& section) {
  section.allow_only({"count", "limit", "fractional", "seed"});
  section.require({"count"});
  return {static_cast<std::uint64_t>(section.integer("seed", 1, 0)),
          static_cast<std::uint32_t>(
              section.integer("count", 1, 1, static_cast<std::int64_t>(limits::kAmplitudes))),
          section.positive("limit").value_or(10), section.boolean("fractional")};
}

std::array<std::uint32_t, 3> read_block(const TomlSection& file) {
  std::array<std::uint32_t, 3> block{};
  const std::vector<double> counts = file.numbers("block", 3);
  std::transform(counts.begin(), counts.end(), block.begin(), [&](double count) {
    if (count < 1 || count > limits::kCellsAlongAxis || count != std::floor(count)) {
      file.reject_key(
          "block", fmt::format("must be whole numbers from 1 to {:.0f}", limits::kCellsAlongAxis));
    }
    return static_cast<std::uint32_t>(count);
  });
  return block;
}

}  // namespace

DirectSumRecipe read_direct_sum_recipe(const Case& source) {
  const TomlSection& file = source.file;
  source.allow_only({"structure", "space_group", "ions", "energy_eV", "anomalous", "atoms", "pack",
                     "block", "cell_shifts", "indices", "dmin_A", "random_indices", "flags"});
  if (file.has("structure") == file.has("atoms"))
    file.reject_key("structure", "or [atoms] must be given, and not both");
  DirectSumRecipe recipe;
  recipe.structure = read_structure_recipe(file);
  if (const auto atoms = file.section("atoms")) {
    if (file.has("space_group")) file.reject_key("space_group", "belongs in [atoms] here");
    recipe.generated_model = read_generated_model(*atoms);
  }
  recipe.pack = file.boolean("pack");
  if (file.has("block")) recipe.block = read_block(file);
  if (file.has("cell_shifts")) {
    const std::vector<double> numbers = file.numbers("cell_shifts", 3, true);
    for (std::size_t n = 0; n < numbers.size(); n += 3)
      recipe.cell_shifts.push_back({numbers[n], numbers[n + 1], numbers[n + 2]});
  }
  recipe.index_file = file.file_name("indices");
  recipe.dmin_A = file.positive("dmin_A");
  if (const auto indices = file.section("random_indices"))
    recipe.generated_indices = read_generated_indices(*indices);
  if (file.has("flags")) read_flags(file, recipe.detector_flags.emplace());
  return recipe;
}

}  // namespace braggbench
