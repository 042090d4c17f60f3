#include "api/logging.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "experiment/nanobragg/float_image.hpp"
#include "experiment/nanobragg/integer_images.hpp"
#include "experiment/nanobragg/nexus.hpp"
#include "experiment/structure/structure_factor_files.hpp"

namespace braggbench::app {
namespace {

void require_possible(const std::vector<std::string>& outputs, const DirectSumInput& input) {
  for (const std::string& name : outputs) {
    require_ending("--out", name,
                   {".tsv", ".txt", ".mtz", ".hkl", ".h5", ".hdf5", ".png", ".bin", ".nxs"});
    const std::string extension = extension_of(name);
    if ((extension == ".mtz" || extension == ".hkl") && !has_whole_indices(input.sum)) {
      reject("--out {}: that format holds whole indices only", name);
    }
    if ((extension == ".png" || extension == ".bin" || extension == ".nxs") && !input.fringes) {
      reject("--out {}: an image needs a detector; give nanoBragg's flags after --", name);
    }
    if (extension == ".nxs" && input.fringes) require_flat_for_nexus(input.fringes->detector);
  }
}

std::string encode(const std::string& name, const DirectSumInput& input, ComplexFactors factors) {
  const std::string extension = extension_of(name);
  std::vector<double> photons;
  if (input.fringes) {
    photons = input.fringes->photons_per_electron_squared;
    for (std::size_t n = 0; n < photons.size(); ++n) photons[n] *= std::norm(factors[n]);
    if (extension == ".bin") require_float32_range(photons, name);
    if (extension == ".bin") return encode_float_image(photons);
    if (extension == ".nxs")
      return encode_nexus(input.fringes->facts, input.fringes->detector, photons);
    if (extension == ".png")
      return IntegerImages(Flags(), input.fringes->facts, input.fringes->detector, photons).png();
  }
  if (extension == ".mtz") return encode_factors_mtz(input, factors);
  if (extension == ".hkl") return encode_factors_hkl(input.sum, factors);
  if (extension == ".h5" || extension == ".hdf5")
    return encode_factors_hdf5(input, factors, photons);
  return encode_factors_tsv(input.sum, factors);
}

}  // namespace

int sfcalc(const SfcalcArguments& arguments) {
  claim_named_outputs(arguments.outputs);
  DirectSumRecipe recipe = arguments.recipe;
  if (!arguments.flags.empty()) parse_flags(arguments.flags, {}, recipe.detector_flags.emplace());
  InputContext context;
  const DirectSumInput input = build_direct_sum(recipe, context);
  require_possible(arguments.outputs, input);
  tell_all(arguments.engine.log, context);

  Engine engine(arguments.engine);
  say("the space group is " + input.space_group);
  const auto factors =
      with_progress("summing", [&] { return engine.structure_factors(input.sum); });

  OutputFiles outputs;
  for (const std::string& name : arguments.outputs) outputs.add(name, encode(name, input, factors));
  outputs.commit();
  return kSuccess;
}

}  // namespace braggbench::app
