// Tells a port's author where to look. docs/validate.md describes what it prints and writes.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "bench/harness.hpp"

namespace braggbench::app {

class FailureDiagnosis {
 public:
  // Files go into the folder, which is made when there is one to write. With no folder none are.
  FailureDiagnosis(Selection selection, std::filesystem::path folder)
      : selection_(std::move(selection)), folder_(std::move(folder)) {}

  // As HarnessEvents::on_validated.
  void operator()(const Target& target, Judge& judge, const Validation& validation, Result& result);

 private:
  [[nodiscard]] bool is_replay(const Result& result) const;
  void save(const std::filesystem::path& file, std::string_view content) const;
  void save_reproducer(const Target& target, const Problem& problem, const JudgeOptions& options,
                       const std::filesystem::path& file, Result& result) const;
  [[nodiscard]] std::string replay_command(const Target& target, const JudgeOptions& options,
                                           const std::filesystem::path& file) const;

  Selection selection_;
  std::filesystem::path folder_;
  std::set<std::string> reproduced_;  // each kernel of a variant gets one reproducer
};

}  // namespace braggbench::app
