// Files and folders that must not outlive the program if a signal such as Ctrl-C ends it.
#pragma once

#include <array>
#include <csignal>
#include <filesystem>

namespace braggbench {

inline constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU, SIGXFSZ};
sigset_t ending_signals();

// For the handler of a signal that ends the program. No file can be listed afterwards.
void remove_unfinished_files();

// Access to the list. Signals wait while it lives, so that a file is made and listed in one step,
// and several files are renamed in one. A thread may hold only one.
class UnfinishedFiles {
 public:
  UnfinishedFiles();
  UnfinishedFiles(const UnfinishedFiles&) = delete;
  UnfinishedFiles& operator=(const UnfinishedFiles&) = delete;
  ~UnfinishedFiles();

  void add(const std::filesystem::path& path);
  void forget(const std::filesystem::path& path);

  struct List;

 private:
  List& list_;
  sigset_t held_before_{};
};

}  // namespace braggbench
