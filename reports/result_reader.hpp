// Result files back into runs.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "bench/run.hpp"
#include "support/files.hpp"

namespace braggbench {

Run read_result(const InputFile& file);

// In a folder. A verdict that silently lacked the latest runs would be worse than none.
enum class OnNewerFormat { skip, refuse };

// Oldest first. A folder stands for its .json files, of which a damaged one is named and skipped.
std::vector<Run> read_results(const std::vector<std::filesystem::path>& files_or_folders,
                              const std::function<void(const std::string&)>& warn,
                              OnNewerFormat on_newer = OnNewerFormat::skip);

}  // namespace braggbench
