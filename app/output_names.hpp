// The names of the files that a command is to write.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace braggbench::app {

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

// Refuses an output that cannot be written, or that would overwrite an input or another output.
void require_distinct_outputs(const std::vector<std::string>& outputs,
                              const std::vector<std::filesystem::path>& inputs);

}  // namespace braggbench::app
