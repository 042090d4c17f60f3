// Keeps a command from writing over anything that it reads, whatever names or links lead there.
// Readers and writers report their files here. That does nothing unless a FileGuard exists.
#pragma once

#include <filesystem>
#include <vector>

namespace braggbench {

// One at a time, for as long as a command runs.
class FileGuard {
 public:
  // Names the other files that are read through a given one, as those behind an HDF5 master are.
  using FilesBehind = std::vector<std::filesystem::path> (*)(const std::filesystem::path&);

  explicit FileGuard(FilesBehind files_behind);
  FileGuard(const FileGuard&) = delete;
  FileGuard& operator=(const FileGuard&) = delete;
  ~FileGuard();
};

// Refuses a file that is an announced output. The files behind an HDF5 file count too, so announce
// the outputs before any HDF5 file is read.
void note_input(const std::filesystem::path& path);

// The same for a file of the program itself, which confinement does not concern.
void note_program_file(const std::filesystem::path& path);

// For a file that was read only to decide whether to replace it.
void forget_input(const std::filesystem::path& path);

// For every writer, before it replaces a file.
void refuse_to_replace_input(const std::filesystem::path& output);

// The same, and from now on the file is refused as an input. So a clash ends a command early.
void announce_output(const std::filesystem::path& output);

}  // namespace braggbench
