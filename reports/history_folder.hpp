// A history is a folder of result files, to which any number of jobs may add at once.
#pragma once

#include <filesystem>

#include "bench/run.hpp"

namespace braggbench {

// Makes the folder if need be, and returns the new file. That appears whole or not at all.
std::filesystem::path add_to_history(const std::filesystem::path& folder, const Run& run);

}  // namespace braggbench
