#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"

namespace braggbench::app {
namespace {

IntegrationFile file_named(const std::string& name) {
  require_ending("--out", name, {".tsv", ".txt", ".refl", ".expt", ".mtz", ".png"});
  const std::string ending = extension_of(name);
  if (ending == ".refl") return IntegrationFile::refl;
  if (ending == ".expt") return IntegrationFile::expt;
  if (ending == ".mtz") return IntegrationFile::mtz;
  return ending == ".png" ? IntegrationFile::png : IntegrationFile::tsv;
}

}  // namespace

int integrate(const IntegrateArguments& arguments) {
  std::vector<std::string> names = arguments.outputs;
  if (!arguments.spots_file.empty()) names.push_back(arguments.spots_file);
  claim_named_outputs(names);
  require_ending("--spots", arguments.spots_file, {".tsv", ".txt"});
  std::vector<std::pair<std::string, IntegrationFile>> wanted;
  wanted.reserve(names.size());
  for (const std::string& name : arguments.outputs) wanted.emplace_back(name, file_named(name));
  if (!arguments.spots_file.empty())
    wanted.emplace_back(arguments.spots_file, IntegrationFile::spots_tsv);
  IntegrationOptions options = arguments.options;
  for (const auto& [name, file] : wanted) options.files.insert(file);

  Engine engine(arguments.engine);
  const Reflections reflections =
      with_progress("integrating", [&] { return engine.integrate(arguments.expt_file, options); });

  OutputFiles outputs;
  for (const auto& [name, file] : wanted) outputs.add(name, reflections.files.at(file));
  outputs.commit();
  return kSuccess;
}

}  // namespace braggbench::app
