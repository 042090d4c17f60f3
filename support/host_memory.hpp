// Linux grants more memory than it has, and then kills the process that fills it. So a need is
// compared with what this process may have before the memory is asked for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace braggbench {

// The least limit on memory of a process's control groups and their ancestors, as Slurm and
// containers set them; infinite if there is none. `groups` is the text of /proc/self/cgroup.
double control_group_limit_bytes(const std::string& groups, const std::filesystem::path& mounts);

// The figures, if that many more bytes cannot fit beside those in use. The process may have the
// lesser of the machine's memory and its control groups' limit, plus the swap, but no more than
// `ulimit -m` and `-v`.
std::optional<std::string> memory_shortage(double more_bytes);

// Throws an InputError that names `what` and gives those figures.
void require_memory(double more_bytes, std::string_view what);

}  // namespace braggbench
