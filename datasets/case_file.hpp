// Cases: small TOML files that each describe one problem. docs/cases.md gives the format.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/toml_section.hpp"

namespace braggbench {

struct Case {
  std::string name;
  std::string kernel;
  std::string description;
  std::string data_origin;
  std::vector<std::string> suites;
  TomlSection file;

  [[nodiscard]] bool is_in(std::string_view suite) const;
  // Refuses keys other than those of every case and `kernel_keys`.
  void allow_only(std::vector<std::string> kernel_keys) const;
};

Case read_case(const std::filesystem::path& path);

// By name.
std::vector<Case> built_in_cases();

// A built-in case, or else a file.
Case find_case(const std::string& name_or_path);

}  // namespace braggbench
