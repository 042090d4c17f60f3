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
  std::filesystem::path reproducers;
};

// For later comparisons.
struct TrackingFiles {
  std::filesystem::path base_json;
  std::filesystem::path history_folder;
};

// All but the timing and the peer.
HarnessOptions harness_options(const HarnessArguments& arguments);

int run_and_report(const HarnessOptions& options, const ReportFiles& files,
                   const TrackingFiles& tracking = {});

}  // namespace braggbench::app
