#include "validate/port_probe.hpp"

#include "support/files.hpp"
#include "validate/child_process.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kPortFields = 6;
constexpr std::size_t kVariantFields = 3;

Fields describe_tables(const PortFile& file) {
  const PortLibrary library(file);
  const bb_port& port = library.table();
  const auto or_empty = [](const char* text) { return text == nullptr ? "" : text; };
  Fields fields{port.name,
                port.processor == BB_GPU ? "gpu" : "cpu",
                or_empty(port.revision),
                or_empty(port.compiler),
                or_empty(port.flags),
                std::to_string(port.source_lines)};
  for (const bb_variant& variant : library.variants()) {
    fields.insert(fields.end(), {variant.kernel, variant.name, std::to_string(variant.precision)});
  }
  return fields;
}

Fields describe_device(const PortFile& file, DeviceChoice choice) {
  const PortLibrary library(file);
  const DeviceFacts device = PortSession(library.table(), choice).device();
  return {device.name, device.details, std::to_string(device.threads)};
}

}  // namespace

PortFacts probe_port(const PortFile& file, DeviceChoice choice, double timeout_s) {
  PortFacts facts;
  facts.file = file;
  facts.name = file.name;
  if (!file.path.empty()) facts.library_hash = hash_of(read_file(file.path).content);
  try {
    const Fields tables = run_isolated([&] { return describe_tables(file); }, timeout_s);
    facts.name = tables.at(0);
    facts.is_gpu = tables.at(1) == "gpu";
    facts.revision = tables.at(2);
    facts.compiler = tables.at(3);
    facts.flags = tables.at(4);
    facts.source_lines = std::stoull(tables.at(5));
    for (std::size_t n = kPortFields; n < tables.size(); n += kVariantFields) {
      facts.variants.push_back(
          {tables.at(n), tables.at(n + 1), static_cast<Precision>(std::stoi(tables.at(n + 2)))});
    }
    const Fields device = run_isolated([&] { return describe_device(file, choice); }, timeout_s);
    facts.device = {device.at(0), device.at(1), std::stoi(device.at(2))};
  } catch (const PortError& error) {
    facts.obstacle = error;
  }
  return facts;
}

}  // namespace braggbench
