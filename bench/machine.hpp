// The machine that a run was made on, without its host name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "validate/port_probe.hpp"

namespace braggbench {

struct Machine {
  std::string label;  // its identity: as the user named it, else its CPU and GPU models
  std::string cpu;
  std::optional<std::string> gpu;
  int cores = 0;  // that this process may use
  double cpu_mhz = 0;
  std::string cpu_governor;
  std::string system;
  std::string scheduler_job;
  // For each second; measured only if a time needs them.
  std::optional<bb_operations> cpu_ceilings;
  std::optional<bb_operations> gpu_ceilings;

  [[nodiscard]] std::string models() const { return gpu ? cpu + " + " + *gpu : cpu; }
};

Machine describe_machine(const std::string& label, const std::vector<PortFacts>& ports);

// 16 random hexadecimal digits: unlike a time or a process number, they differ between nodes.
std::string unique_word();

}  // namespace braggbench
