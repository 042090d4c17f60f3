#include "datasets/case_file.hpp"

#include <algorithm>

namespace braggbench {
namespace {

namespace fs = std::filesystem;

constexpr int kCaseFormatVersion = 1;

fs::path catalogue_folder() { return installation_root() / "share/braggbench/cases"; }

}  // namespace

bool Case::is_in(std::string_view suite) const {
  return std::find(suites.begin(), suites.end(), suite) != suites.end();
}

std::string Case::settings_text() const {
  return file.canonical_text({"format_version", "name", "description", "suites", "data_origin"});
}

void Case::allow_only(std::vector<std::string> kernel_keys) const {
  kernel_keys.insert(kernel_keys.end(),
                     {"format_version", "name", "kernel", "description", "suites", "data_origin"});
  file.allow_only(kernel_keys);
}

Case read_case(const fs::path& path) {
  const TomlSection file(read_file(path));
  file.require_format_up_to(kCaseFormatVersion);
  return {file.text("name", path.stem()),
          file.text("kernel", "simulation"),
          file.text("description"),
          file.text("data_origin"),
          file.words("suites"),
          file,
          {}};
}

std::vector<std::string> built_in_case_names() {
  if (!fs::is_directory(catalogue_folder())) {
    reject("the built-in cases are missing from {}", catalogue_folder().string());
  }
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(catalogue_folder())) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Case built_in_case(const std::string& name) {
  return read_case(catalogue_folder() / (name + ".toml"));
}

std::vector<Case> built_in_cases() {
  std::vector<Case> cases;
  for (const std::string& name : built_in_case_names()) cases.push_back(built_in_case(name));
  return cases;
}

}  // namespace braggbench
