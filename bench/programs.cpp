#include "bench/programs.hpp"

#include <algorithm>
#include <set>

#include "model/simulation.hpp"
#include "support/input_error.hpp"
#include "validate/cases.hpp"

namespace braggbench {
namespace {

// [NAME=]VALUE
std::pair<std::string, std::string> name_and_value(const std::string& text) {
  const std::size_t sign = text.find('=');
  return {sign == std::string::npos ? "" : text.substr(0, sign), text.substr(sign + 1)};
}

// One for that program by name comes before one for all.
Precision precision_of(const PortFile& program, const Selection& selection) {
  Precision precision = Precision::mixed;
  for (const std::string& wanted : {std::string(), program.name}) {
    for (const std::string& text : selection.precisions) {
      const auto [name, value] = name_and_value(text);
      const std::optional<Precision> named = precision_named(value);
      if (!named) reject("--precision {}: the class must be fp64, mixed or fp32", text);
      if (name == wanted) precision = *named;
    }
  }
  return precision;
}

std::set<std::string> kernels_of(const PortFile& program, const Selection& selection) {
  if (program.takes_flags()) return {std::string(Simulation::kKernel)};
  std::set<std::string> kernels(selection.kernels.begin(), selection.kernels.end());
  if (kernels.empty() && selection.suites.empty()) {
    for (const std::string& name : selection.cases) kernels.insert(find_case(name).kernel);
  }
  if (kernels.empty())
    reject("{} is a program, so say with --kernel what it computes", program.name);
  return kernels;
}

}  // namespace

std::vector<PortFile> peer_programs(const Selection& selection) {
  std::vector<PortFile> programs;
  std::multiset<std::string> names;
  for (const std::string& text : selection.peers) {
    if (text == "gemmi") continue;
    const auto [name, path] = name_and_value(text);
    if (name.empty() || path.empty()) reject("--peer needs NAME=PATH or gemmi, not '{}'", text);
    programs.push_back({name, {}, Command({"." / std::filesystem::path(path), "{flags}"})});
    names.insert(name);
  }
  for (PortFile& program : programs) {
    if (names.count(program.name) > 1) program.name = program.command.value().name();
  }
  return programs;
}

std::vector<VariantFacts> program_variants(const PortFile& program, const Selection& selection) {
  std::vector<VariantFacts> variants;
  for (const std::string& kernel : kernels_of(program, selection))
    variants.push_back({kernel, "process", precision_of(program, selection)});
  return variants;
}

void require_used_precisions(const Selection& selection, const std::vector<SelectedPort>& ports) {
  for (const std::string& text : selection.precisions) {
    const std::string name = name_and_value(text).first;
    const auto is_for = [&](const SelectedPort& port) {
      return port.facts.file.command && (name.empty() || port.facts.name == name);
    };
    if (std::ranges::none_of(ports, is_for)) {
      reject("--precision {} is for no selected program; other ports state their own classes",
             text);
    }
  }
}

}  // namespace braggbench
