// What `process` has made of each capture waits in a file of its process, so that memory does not
// grow with the frames. The first process then joins all of those.
#pragma once

#include <fstream>
#include <mutex>

#include "api/braggbench.hpp"

namespace braggbench {

struct ProcessedCapture {
  std::uint64_t number = 0;
  bool is_sweep = false;
  bool is_hit = false;
  std::uint64_t spots = 0;
  bool is_indexed = false;
  // Those that have a summed reflection, and the files for them alone.
  std::vector<IndexedLattice> lattices{};
  SpotFiles files{};
};

// It removes its file when it goes.
class ProcessedPartWriter {
 public:
  ProcessedPartWriter(const std::filesystem::path& folder, const ProcessShare& share);
  ProcessedPartWriter(const ProcessedPartWriter&) = delete;
  ProcessedPartWriter& operator=(const ProcessedPartWriter&) = delete;
  ~ProcessedPartWriter();

  // Any thread may call it.
  void add(const ProcessedCapture& capture);
  void finish(const std::vector<std::string>& skipped);

 private:
  void append(const std::string& facts, const SpotFiles& files);

  std::filesystem::path path_;
  std::mutex mutex_;
  std::ofstream file_;
};

// Writes kProcessedFiles, whole or not at all, and completes the result.
void join_parts(const std::filesystem::path& folder, const ProcessShare& share,
                ProcessedFrames& result);

}  // namespace braggbench
