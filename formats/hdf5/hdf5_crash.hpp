// The HDF5 library trusts much of a file's metadata, and can crash or loop on damage to it. Readers
// say here what they are doing, so that a program that handles signals can blame the file.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

namespace braggbench::hdf5 {

class FileBeingRead {
 public:
  explicit FileBeingRead(const std::filesystem::path& file)
      : name_(file), outer_(std::exchange(innermost_, this)) {}
  FileBeingRead(const FileBeingRead&) = delete;
  FileBeingRead& operator=(const FileBeingRead&) = delete;
  ~FileBeingRead() { innermost_ = outer_; }

  // Of the file that this thread is reading, or null. A signal handler may call it.
  static const std::string* name() { return innermost_ == nullptr ? nullptr : &innermost_->name_; }

 private:
  static inline thread_local const FileBeingRead* innermost_ = nullptr;
  std::string name_;
  const FileBeingRead* outer_;
};

// If the program has set it, a reader holds its result during a call that takes no time unless the
// library loops.
inline std::shared_ptr<void> (*watch_for_loop)() = nullptr;

}  // namespace braggbench::hdf5
