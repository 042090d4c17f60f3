#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/markup.hpp"
#include "reports/sections.hpp"

namespace braggbench::html {
namespace {

std::string ceiling_row(const char* processor, const std::string& model,
                        const std::optional<bb_operations>& ceilings) {
  if (!ceilings) return {};
  std::vector<std::string> cells{processor, model};
  for (const Resource& resource : kResources) {
    const double per_second = (*ceilings).*resource.amount;
    cells.push_back(per_second > 0 ? fmt::format("{:.2e}", per_second) : "");
  }
  return row_of(cells);
}

std::string function_rows(const Run& run) {
  std::set<std::string> rows;
  for (const Result& result : run.results) {
    for (const DeviceFunction& function : result.functions) {
      rows.insert(
          row_of({result.port, function.name, std::to_string(function.registers),
                  std::to_string(function.local_bytes), std::to_string(function.shared_bytes),
                  std::to_string(function.block_threads),
                  fmt::format("{:.0f}%", 100 * function.occupancy)}));
    }
  }
  return fmt::format("{}", fmt::join(rows, ""));
}

// A port need not say any of this.
std::string device_text(const PortFacts& port) {
  const DeviceFacts& device = port.device;
  std::vector<std::string> facts{
      device.name,
      device.threads > 0 && !port.is_gpu ? fmt::format("{} threads", device.threads) : "",
      device.details};
  std::erase(facts, "");
  return fmt::format("{}", fmt::join(facts, ", "));
}

std::string port_rows(const Run& run) {
  std::string html;
  for (const PortFacts& port : run.ports) {
    html += row_of({port.name, port.obstacle ? port.obstacle->what() : device_text(port),
                    port.compiler + " " + port.flags, port.revision});
  }
  return html;
}

}  // namespace

std::string machine_section(const Run& run) {
  const Machine& machine = run.machine;
  const std::string ceilings = ceiling_row("CPU", machine.cpu, machine.cpu_ceilings) +
                               ceiling_row("GPU", machine.gpu.value_or(""), machine.gpu_ceilings);
  const std::string functions = function_rows(run);
  return filled("machine.html", fmt::arg("ceilings_hidden", hidden_without(ceilings)),
                fmt::arg("ceilings", ceilings),
                fmt::arg("functions_hidden", hidden_without(functions)),
                fmt::arg("functions", functions), fmt::arg("ports", port_rows(run)));
}

}  // namespace braggbench::html
