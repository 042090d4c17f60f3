#include "bench/machine.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include <fmt/core.h>
#include <sys/utsname.h>

#include "formats/text/text_table.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

// From the first line "key : value" of a file in /proc. Empty if there is none.
std::string value_in(const std::filesystem::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t value = line.find_first_not_of(" \t", line.find(':') + 1);
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

// The driver is asked too, so that a machine's identity does not depend on the ports selected.
std::optional<std::string> gpu_model(const std::vector<PortFacts>& ports) {
  for (const PortFacts& port : ports) {
    if (port.is_gpu && !port.device.name.empty()) return port.device.name;
  }
  std::error_code missing;
  for (const auto& gpu : std::filesystem::directory_iterator("/proc/driver/nvidia/gpus", missing)) {
    std::string model = value_in(gpu.path() / "information", "Model");
    if (!model.empty()) return model;
  }
  return std::nullopt;
}

std::string scheduler_job() {
  for (const char* variable : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"}) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    const std::string job = value;
    return job.substr(0, job.find('.'));  // PBS appends its server's name
  }
  return {};
}

}  // namespace

Machine describe_machine(const std::string& label, const std::vector<PortFacts>& ports) {
  utsname system{};
  uname(&system);
  Machine machine;
  machine.cpu = value_in("/proc/cpuinfo", "model name");
  if (machine.cpu.empty()) machine.cpu = system.machine;
  machine.gpu = gpu_model(ports);
  machine.label = label.empty() ? machine.models() : label;
  machine.cores = static_cast<int>(worker_count());
  machine.cpu_mhz = parse_number(value_in("/proc/cpuinfo", "cpu MHz")).value_or(0);
  std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") >> machine.cpu_governor;
  machine.system = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
  machine.scheduler_job = scheduler_job();
  return machine;
}

std::string unique_word() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

}  // namespace braggbench
