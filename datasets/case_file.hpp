// Cases: small TOML files that each describe one problem. docs/files.md gives the format.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/toml_section.hpp"
#include "support/input_error.hpp"

namespace braggbench {

class InputContext;
class Problem;

using ReadyProblem = std::function<std::shared_ptr<const Problem>(InputContext& context)>;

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

Case read_case(const std::filesystem::path& path);

// Sorted by name.
std::vector<Case> built_in_cases();
std::vector<std::string> built_in_case_names();
Case built_in_case(const std::string& name);

// Returns build(), and names the case's file in whatever that refuses.
template <class Build>
auto for_case(const Case& source, Build build) {
  try {
    return build();
  } catch (const MissingData&) {
    throw;
  } catch (const InputError& error) {
    reject("{}: {}", source.file.path().string(), error.what());
  }
}

}  // namespace braggbench
