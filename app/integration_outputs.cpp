#include "app/integration_outputs.hpp"

#include <algorithm>

#include "app/console.hpp"
#include "app/output_names.hpp"
#include "experiment/dials/outputs/refl_file.hpp"
#include "experiment/dials/outputs/unmerged_mtz.hpp"

namespace braggbench::app {
namespace {

bool wants(const IntegrateArguments& arguments, std::string_view ending) {
  return std::any_of(arguments.outputs.begin(), arguments.outputs.end(),
                     [&](const std::string& name) { return extension_of(name) == ending; });
}

bool wants_dials_files(const IntegrateArguments& arguments) {
  return wants(arguments, ".refl") || wants(arguments, ".expt");
}

}  // namespace

void claim_integration_outputs(const IntegrateArguments& arguments) {
  std::vector<std::string> outputs = arguments.outputs;
  if (!arguments.spots_file.empty()) outputs.push_back(arguments.spots_file);
  claim_named_outputs(outputs);
}

void require_possible_outputs(const IntegrateArguments& arguments, const InputFile& list,
                              std::span<const expt::Experiment> experiments) {
  for (const std::string& name : arguments.outputs)
    require_ending("--out", name, {".tsv", ".txt", ".refl", ".expt", ".mtz", ".png"});
  require_ending("--spots", arguments.spots_file, {".tsv", ".txt"});
  if (wants(arguments, ".mtz")) expt::require_fit_for_mtz(experiments);
  if (wants_dials_files(arguments)) make_written_list(list, experiments, {}, arguments.gain);
}

bool wants_picture(const IntegrateArguments& arguments) { return wants(arguments, ".png"); }

void write_outputs(const IntegrateArguments& arguments, const InputFile& list,
                   std::span<const expt::Experiment> experiments,
                   const IntegrationResults& results) {
  expt::WrittenList for_dials;
  if (wants_dials_files(arguments)) {
    for_dials = make_written_list(list, experiments, results.reflections, arguments.gain);
    if (const std::size_t left_out = experiments.size() - for_dials.lattices.size(); left_out > 0) {
      say(fmt::format(
          "warning: {} lattice(s) have no ok reflection, and are left out of the files for DIALS",
          left_out));
    }
  }
  const auto encode = [&](const std::string& ending) {
    if (ending == ".png") return results.png;
    if (ending == ".expt") return for_dials.json;
    if (ending == ".refl") return encode_refl(for_dials, results.reflections);
    if (ending == ".mtz") return encode_unmerged_mtz(experiments, results.reflections);
    return encode_reflections_tsv(results.reflections);
  };
  OutputFiles outputs;
  for (const std::string& name : arguments.outputs) outputs.add(name, encode(extension_of(name)));
  if (!arguments.spots_file.empty()) outputs.add(arguments.spots_file, results.spots_tsv);
  outputs.commit();
}

}  // namespace braggbench::app
