#include "datasets/case_file.hpp"

#include <algorithm>

#include "formats/hdf5/hdf5.hpp"
#include "support/input_context.hpp"
#include "support/input_error.hpp"
#include "validate/problem_file.hpp"
#include "validate/random_cases.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

constexpr int kCaseFormatVersion = 1;

fs::path catalogue_folder() { return installation_root() / "share/braggbench/cases"; }

std::vector<std::string> built_in_names() {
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

Case problem_file_case(const fs::path& path) {
  const ProblemLabel label = read_problem_label(path);
  return ready_case(path.stem(), label.kernel, label.suites, path, [path](InputContext& context) {
    context.add_content(read_file(path).content);
    return problem_from(read_problem(path));
  });
}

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
  if (hdf5::is_hdf5_file(path)) return problem_file_case(path);
  const TomlSection file(read_file(path));
  // A file without a version is of the first format, in every release.
  if (file.integer("format_version", 1, 1) > kCaseFormatVersion) {
    file.reject_key("format_version",
                    fmt::format("is newer than this release, which reads {}", kCaseFormatVersion));
  }
  return {file.text("name", path.stem()),
          file.text("kernel", "simulation"),
          file.text("description"),
          file.text("data_origin"),
          file.words("suites"),
          file,
          {}};
}

Case ready_case(std::string name, std::string kernel, std::vector<std::string> suites,
                const fs::path& origin, ReadyProblem ready) {
  return {std::move(name),           std::move(kernel), {}, {}, std::move(suites),
          TomlSection({origin, ""}), std::move(ready)};
}

std::vector<Case> built_in_cases() {
  std::vector<Case> cases;
  for (const std::string& name : built_in_names()) {
    cases.push_back(read_case(catalogue_folder() / (name + ".toml")));
  }
  return cases;
}

Case find_case(const std::string& name_or_path) {
  if (std::optional<Case> random = random_case(name_or_path)) return *random;
  const std::vector<std::string> names = built_in_names();
  if (std::find(names.begin(), names.end(), name_or_path) != names.end()) {
    return read_case(catalogue_folder() / (name_or_path + ".toml"));
  }
  if (!fs::exists(name_or_path)) {
    reject("'{}' is neither a built-in case nor a file{}", name_or_path,
           suggestion(name_or_path, names));
  }
  return read_case(name_or_path);
}

}  // namespace braggbench
