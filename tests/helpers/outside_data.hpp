// Data that is not part of the project. Tests that need it skip where it is absent.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace braggbench::test {

inline constexpr const char* kNoConformanceData =
    "set BRAGGBENCH_CONFORMANCE to the folder of golden images";

// Empty if the variable is not set.
inline std::filesystem::path folder_named_by(const char* variable) {
  const char* folder = std::getenv(variable);
  return folder == nullptr || *folder == '\0' ? "" : std::filesystem::absolute(folder);
}

inline std::filesystem::path conformance_folder() {
  return folder_named_by("BRAGGBENCH_CONFORMANCE");
}

// The numbered folders of a set of golden images, in order.
inline std::vector<std::filesystem::path> golden_cases(const std::string& set) {
  std::vector<std::filesystem::path> folders;
  for (const auto& entry : std::filesystem::directory_iterator(conformance_folder() / set)) {
    if (entry.is_directory() && entry.path().filename() != "inputs") folders.push_back(entry);
  }
  std::sort(folders.begin(), folders.end());
  return folders;
}

// A headerless file of T.
template <class T>
std::vector<T> read_array(const std::filesystem::path& path) {
  const std::string bytes = read_file(path).content;
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

}  // namespace braggbench::test
