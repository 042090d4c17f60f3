#include "support/host_memory.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

double allowed_bytes() {
  struct sysinfo machine {};
  double bytes = INFINITY;
  if (sysinfo(&machine) == 0) {
    std::string groups;
    std::getline(std::ifstream("/proc/self/cgroup"), groups, '\0');
    const double unit_bytes = machine.mem_unit;
    bytes = std::min(unit_bytes * static_cast<double>(machine.totalram),
                     control_group_limit_bytes(groups, "/sys/fs/cgroup")) +
            unit_bytes * static_cast<double>(machine.totalswap);
  }
  for (const auto resource : {RLIMIT_RSS, RLIMIT_AS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return bytes;
}

double resident_bytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

// A line is "number:controllers:path", with no controllers in version 2.
double control_group_limit_bytes(const std::string& groups, const std::filesystem::path& mounts) {
  double least = INFINITY;
  std::istringstream lines(groups);
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    const char* name = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    std::filesystem::path group = std::filesystem::path(path).relative_path();
    for (;; group = group.parent_path()) {
      double bytes = 0;
      if (std::ifstream(mounts / controllers / group / name) >> bytes)
        least = std::min(least, bytes);
      if (group.empty()) break;
    }
  }
  return least;
}

std::optional<std::string> memory_shortage(double more_bytes) {
  static const double allowed = allowed_bytes();
  const double needed = resident_bytes() + more_bytes;
  if (needed <= allowed) return std::nullopt;
  return fmt::format("at least {:.3g} GB are needed, and this process may have {:.3g} GB",
                     needed / 1e9, allowed / 1e9);
}

void require_memory(double more_bytes, std::string_view what) {
  if (const auto shortage = memory_shortage(more_bytes))
    reject("not enough memory for {}: {}", what, *shortage);
}

}  // namespace braggbench
