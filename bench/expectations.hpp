// A project's policy, from the file given to --expect. docs/validate.md gives the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/run.hpp"
#include "formats/text/toml_section.hpp"

namespace braggbench {

class Expectations {
 public:
  explicit Expectations(const InputFile& file);

  // Nothing for a pass, or a failure, of which the policy has nothing to say.
  [[nodiscard]] std::optional<Expectation> outcome_for(const Result& result) const;
  // A line for each name in the policy that nearly fits a result which fails the gate.
  [[nodiscard]] std::vector<std::string> near_misses(const Run& run) const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  // Each list holds names or shell patterns. An empty one fits all.
  struct Entry {
    std::vector<std::string> cases;
    std::vector<std::string> kernels;
    std::vector<std::string> ports;
    std::vector<std::string> variants;
    std::string reason;
  };

  static std::vector<Entry> entries_in(const TomlSection& file, std::string_view key);
  static const Entry* first_that_fits(const std::vector<Entry>& entries, const Result& result);

  std::filesystem::path path_;
  Precision least_class_ = Precision::fp32;
  std::vector<Entry> declined_;
  std::vector<Entry> failing_;
};

}  // namespace braggbench
