// The HDF5 library trusts much of a file's metadata, and can crash on damage to it.
#pragma once

#include <filesystem>
#include <future>
#include <string>

namespace braggbench::hdf5 {

// While it lives, a crash of this thread ends the program as bad input does: with a message that
// names the file, and status 2. Nothing can safely go on after one, so no exception is thrown.
class CrashRefusal {
 public:
  explicit CrashRefusal(const std::filesystem::path& file);
  CrashRefusal(const CrashRefusal&) = delete;
  CrashRefusal& operator=(const CrashRefusal&) = delete;
  ~CrashRefusal();

 private:
  std::string message_;
  const std::string* outer_message_;
};

// Within a CrashRefusal, for a call that takes no time unless the library loops on damage: it makes
// this thread crash once that has computed for two seconds. Waiting for a disk does not count.
class LoopBreaker {
 public:
  LoopBreaker();
  LoopBreaker(const LoopBreaker&) = delete;
  LoopBreaker& operator=(const LoopBreaker&) = delete;
  ~LoopBreaker() { done_.set_value(); }

 private:
  std::promise<void> done_;
  std::future<void> watching_;
};

}  // namespace braggbench::hdf5
