// What `run`, `validate` and `bench` share: the table, the files and the exit status.
#pragma once

#include <filesystem>

#include "app/commands.hpp"

namespace braggbench::app {

// Empty paths are not written.
struct ReportFiles {
  std::filesystem::path json;
  std::filesystem::path junit;
  std::filesystem::path html;
  std::filesystem::path folder;  // to be made for them, once there is something to write
};

int run_and_report(const HarnessOptions& options, const ReportFiles& files);

}  // namespace braggbench::app
