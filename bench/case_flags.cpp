#include "bench/case_flags.hpp"

#include "datasets/case_recipe.hpp"
#include "experiment/structure/hkl.hpp"
#include "model/simulation.hpp"

namespace braggbench {
namespace {

bool needs_more_than_flags(const Recipe& recipe) {
  return !recipe.panels.empty() || !recipe.sources.empty() || !recipe.mosaic_matrices.empty() ||
         recipe.reciprocal_rows_per_A || recipe.mask || !recipe.background.empty() ||
         recipe.structure || recipe.spot_scale != 1 || recipe.gauss_argchk ||
         (recipe.amplitudes && recipe.amplitudes->per_wavelength);
}

}  // namespace

std::optional<CaseFlags> flags_of(const Case& source, const Problem& problem) {
  if (source.ready || problem.kernel() != Simulation::kKernel) return std::nullopt;
  const Recipe recipe = read_recipe(source);
  if (needs_more_than_flags(recipe)) return std::nullopt;

  CaseFlags flags{{}, {}, "floatimage.bin"};
  std::vector<std::string>& words = flags.words;
  const InputContext context;
  for (const std::string& word : recipe.flags.words) words.push_back(context.resolve(word));
  // As plain text, whether the table came from a seed, an MTZ file or untidy text.
  if (recipe.amplitudes || !recipe.flags.crystal.hkl_file.empty()) {
    flags.files["amplitudes.hkl"] = encode_hkl(problem.as<Simulation>().crystal.tables.front());
    words.insert(words.end(), {"-hkl", "amplitudes.hkl", "-dump", "Fdump.bin"});
  }
  words.insert(words.end(), {"-floatfile", flags.output_name, "-intfile", "intimage.img",
                             "-nonoise", "-nopgm", "-noprogress"});
  return flags;
}

}  // namespace braggbench
