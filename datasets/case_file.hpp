// Cases: small TOML files that each describe one problem. docs/cases.md gives the format.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/toml_section.hpp"

namespace braggbench {

class InputContext;
class Problem;

using ReadyProblem = std::function<std::unique_ptr<Problem>(InputContext& context)>;

struct Case {
  std::string name;
  std::string kernel;
  std::string description;
  std::string data_origin;
  std::vector<std::string> suites;
  TomlSection file;
  ReadyProblem ready;  // set for a problem file or a random problem, whose `file` has no keys

  [[nodiscard]] bool is_in(std::string_view suite) const;
  // What of its file goes into an input hash: all but the name, suites and descriptions.
  [[nodiscard]] std::string settings_text() const;
  // Refuses keys other than those of every case and `kernel_keys`.
  void allow_only(std::vector<std::string> kernel_keys) const;
};

// TOML, or a problem file in HDF5.
Case read_case(const std::filesystem::path& path);
Case ready_case(std::string name, std::string kernel, std::vector<std::string> suites,
                const std::filesystem::path& origin, ReadyProblem ready);

// Sorted by name.
std::vector<Case> built_in_cases();

// A built-in case, a random one, or else a file.
Case find_case(const std::string& name_or_path);

}  // namespace braggbench
