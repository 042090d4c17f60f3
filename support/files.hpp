// Reading input files, and writing output files whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace braggbench {

struct InputFile {
  std::filesystem::path path;
  std::string content;
};

InputFile read_file(const std::filesystem::path& path);

// 16 hexadecimal digits of XXH3.
std::string hash_of(std::string_view bytes);

// The folder that holds `bin`, `lib` and `share`.
std::filesystem::path installation_root();
std::filesystem::path program_path();

// Equal for two names of one file, whether or not it exists yet.
std::filesystem::path identity_of(const std::filesystem::path& path);

// Refuses a path that cannot be written, or that is an input, before any long work.
void require_writable(const std::filesystem::path& path);

// Files that appear together. Until `commit`, and if anything fails, existing files are untouched.
class OutputFiles {
 public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  // Devices and pipes, such as /dev/stdout, are written at once.
  void add(const std::filesystem::path& path, std::string_view content);
  void commit();

 private:
  struct Staged {
    std::filesystem::path temporary;
    std::filesystem::path target;
  };
  std::vector<Staged> staged_;
};

void write_file(const std::filesystem::path& path, std::string_view content);

// A new folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace braggbench
