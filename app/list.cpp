#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "reports/escape.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {
namespace {

void print_port(const PortFacts& port) {
  std::string state = "available";
  if (port.obstacle)
    state = fmt::format("{}: {}", name_of(port.obstacle->status), port.obstacle->what());
  for (const std::string& fact : {port.device.name, port.device.details}) {
    if (!fact.empty()) state += ", " + fact;
  }
  fmt::print("{:<12} {}\n", printable(port.name), printable(state));
  std::map<std::string, std::vector<std::string>> by_kernel;
  for (const VariantFacts& variant : port.variants) {
    by_kernel[variant.kernel].push_back(
        printable(fmt::format("{} ({})", variant.name, name_of(variant.precision))));
  }
  for (const auto& [kernel, variants] : by_kernel)
    fmt::print("  {:<14} {}\n", printable(kernel), fmt::join(variants, ", "));
}

}  // namespace

int list_ports(DeviceChoice device) {
  constexpr double kProbeSeconds = 60;
  std::vector<PortFile> files = installed_ports();
  files.insert(files.end(), {{"reference", {}}, {"gemmi", {}}});
  for (const PortFile& file : files) {
    try {
      print_port(probe_port(file, device, kProbeSeconds));
    } catch (const InputError& error) {
      fmt::print("{:<12} unusable: {}\n", printable(file.name), printable(error.what()));
    }
  }
  return kSuccess;
}

int list_cases() {
  constexpr std::string_view kRow = "{:<27} {:<14} {:<9} {}\n";
  fmt::print(kRow, "case", "kernel", "suite", "description");
  for (const Case& source : built_in_cases()) {
    fmt::print(kRow, source.name, source.kernel, fmt::format("{}", fmt::join(source.suites, ",")),
               source.description);
  }
  return kSuccess;
}

}  // namespace braggbench::app
