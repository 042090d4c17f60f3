// The file in which a user names each machine's baseline and accepts changes. It is only read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace braggbench {

// A commit, and the series for which it is meant. An empty name stands for all.
struct CommitMark {
  std::string commit;  // or its start
  std::string machine;
  std::string case_name;
  std::string port;
  std::string variant;
  std::string reason;
};

struct Baselines {
  std::vector<CommitMark> baselines;  // of those that fit a series, the last counts
  std::vector<CommitMark> accepted;
};

Baselines read_baselines(const InputFile& file);
// From the folder's baselines.toml, if it has one.
Baselines baselines_in(const std::filesystem::path& folder);

}  // namespace braggbench
