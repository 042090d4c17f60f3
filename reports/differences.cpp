#include "reports/differences.hpp"

#include <fmt/core.h>

namespace braggbench {
namespace {

struct DifferenceList {
  void add(std::string_view what, const std::string& before, const std::string& after) {
    if (before != after && !before.empty() && !after.empty())
      lines.push_back(fmt::format("{}{}: {} -> {}", prefix, what, before, after));
  }
  void add(std::string_view what, int before, int after) {
    if (before > 0 && after > 0) add(what, std::to_string(before), std::to_string(after));
  }

  std::string prefix;
  std::vector<std::string> lines;
};

}  // namespace

std::vector<std::string> machine_differences(const Run& before, const Run& after) {
  const Machine& a = before.machine;
  const Machine& b = after.machine;
  DifferenceList list;
  list.add("machine", a.label, b.label);
  if (a.label != a.models() || b.label != b.models()) {
    list.add("CPU", a.cpu, b.cpu);
    list.add("GPU", a.gpu.value_or("none"), b.gpu.value_or("none"));
  }
  list.add("cores", a.cores, b.cores);
  list.add("CPU governor", a.cpu_governor, b.cpu_governor);
  list.add("system", a.system, b.system);
  list.add("braggbench's compiler", before.compiler, after.compiler);
  return list.lines;
}

std::vector<std::string> port_differences(const Run& before, const Run& after,
                                          const std::string& port) {
  const PortFacts* a = before.port_named(port);
  const PortFacts* b = after.port_named(port);
  if (a == nullptr || b == nullptr) return {};
  DifferenceList list{port + "'s ", {}};
  list.add("compiler", a->compiler, b->compiler);
  list.add("flags", a->flags, b->flags);
  list.add("device", a->device.name, b->device.name);
  list.add(a->is_gpu ? "driver or clocks" : "settings", a->device.details, b->device.details);
  list.add("threads", a->device.threads, b->device.threads);
  return list.lines;
}

}  // namespace braggbench
