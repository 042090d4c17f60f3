#include "validate/port_probe.hpp"

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "validate/child_process.hpp"
#include "validate/python_port.hpp"

namespace braggbench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariantFacts, kernel, name, precision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceFacts, name, details, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PortFacts, name, is_gpu, revision, compiler, flags, source_lines,
                                   variants)

PortFacts facts_in(const bb_port& table) {
  const auto or_empty = [](const char* text) { return text == nullptr ? "" : text; };
  PortFacts facts;
  facts.name = table.name;
  facts.is_gpu = table.processor == BB_GPU;
  facts.revision = or_empty(table.revision);
  facts.compiler = or_empty(table.compiler);
  facts.flags = or_empty(table.flags);
  facts.source_lines = table.source_lines;
  return facts;
}

PortLibrary load_port(const PortFile& file, DeviceChoice choice) {
  if (!file.is_python()) return PortLibrary(file);
  pass_on(choice);
  return {python_port(file.path), file.path};
}

PortFacts probe_port(const PortFile& file, DeviceChoice choice, double timeout_s) {
  PortFacts facts;
  facts.file = file;
  facts.name = file.name;
  if (file.command) {
    facts.flags = file.command->text();
    facts.library_hash = file.command->hash();
    facts.device.threads = choice.threads;
    return facts;
  }
  if (!file.path.empty()) facts.library_hash = hash_of(read_file(file.path).content);
  const auto ask = [&](const std::function<nlohmann::json(const PortLibrary&)>& question) {
    const ChildAnswer answer;
    run_isolated([&] { answer.set(question(load_port(file, choice))); }, timeout_s);
    return answer.get();
  };
  try {
    ask([](const PortLibrary& library) {
      PortFacts stated = facts_in(library.table());
      for (const bb_variant& variant : library.variants())
        stated.variants.push_back({variant.kernel, variant.name, Precision{variant.precision}});
      return stated;
    }).get_to(facts);
    ask([&](const PortLibrary& library) {
      return PortSession(library.table(), choice).device();
    }).get_to(facts.device);
  } catch (const PortError& error) {
    facts.obstacle = error;
  }
  return facts;
}

}  // namespace braggbench
