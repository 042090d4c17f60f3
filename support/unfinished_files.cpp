// What a handler calls here is safe in one: system calls and lock-free atomics, and no allocation.
#include "support/unfinished_files.hpp"

#include <array>
#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

namespace braggbench {

struct UnfinishedFiles::List {
  struct Entry {
    std::string path;
    pid_t owner;  // a forked child leaves its parent's files alone
  };

  void lock() {
    while (is_locked.test_and_set()) sched_yield();
  }

  std::atomic_flag is_locked;
  std::vector<Entry> entries;
};

namespace {

// Never destroyed, since a signal may come while the program exits.
UnfinishedFiles::List& unfinished_list() {
  static auto* list = new UnfinishedFiles::List;
  return *list;
}

// Follows no link.
void remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 2 * sizeof(dirent64)> block{};
  for (ssize_t size = 0; (size = getdents64(folder, block.data(), sizeof(dirent64))) > 0;) {
    for (ssize_t place = 0; place < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(block.data() + place);
      const std::string_view member = entry->d_name;
      if (member != "." && member != "..") remove_tree(folder, entry->d_name);
      place += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

sigset_t ending_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : kEndingSignals) sigaddset(&signals, number);
  return signals;
}

void remove_unfinished_files() {
  UnfinishedFiles::List& list = unfinished_list();
  list.lock();
  for (const auto& [path, owner] : list.entries) {
    if (owner == getpid()) remove_tree(AT_FDCWD, path.c_str());
  }
}

// A handler on another thread waits for the lock. On this one it would wait for ever.
UnfinishedFiles::UnfinishedFiles() : list_(unfinished_list()) {
  const sigset_t signals = ending_signals();
  pthread_sigmask(SIG_BLOCK, &signals, &held_before_);
  list_.lock();
}

UnfinishedFiles::~UnfinishedFiles() {
  list_.is_locked.clear();
  pthread_sigmask(SIG_SETMASK, &held_before_, nullptr);
}

void UnfinishedFiles::add(const std::filesystem::path& path) {
  list_.entries.push_back({path, getpid()});
}

void UnfinishedFiles::forget(const std::filesystem::path& path) {
  std::erase_if(list_.entries,
                [&](const List::Entry& entry) { return entry.path == path.native(); });
}

}  // namespace braggbench
