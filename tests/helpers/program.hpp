// Runs `braggbench` as a user would, but without a shell, in a folder of the test's own.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "support/files.hpp"

namespace braggbench::test {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

Words split_on_blanks(std::string_view line);

// The program beside the running test, so that tests also work from a bundle.
std::filesystem::path braggbench_path();

// Waits for the condition. It gives up after a minute, so that a failing test does not hang.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

struct Outcome {
  int status = 0;  // or 128 plus the signal that ended it
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

class Process {
 public:
  // `changes` are made to this process's environment.
  Process(Words command, const std::filesystem::path& folder, const Environment& changes);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void send(int signal) const;
  [[nodiscard]] std::string err_so_far() const;
  Outcome wait();

 private:
  TemporaryFolder streams_;
  pid_t id_ = 0;
};

class Workspace {
 public:
  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return folder_.path() / name;
  }
  void write(const std::string& name, std::string_view content) const {
    write_file(path(name), content);
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return read_file(path(name)).content;
  }
  // Replaces an earlier link of that name.
  void link(const std::string& name, const std::filesystem::path& target) const;
  // Sorted, with hidden files and those in folders.
  [[nodiscard]] Words file_names() const;

  // `line` is split on blanks; the words in `more` follow as they are.
  [[nodiscard]] Process start(std::string_view line, const Words& more = {}) const;
  [[nodiscard]] Outcome run(std::string_view line, const Words& more = {}) const {
    return start(line, more).wait();
  }
  // With `launcher`, such as mpirun and its options, before the program.
  [[nodiscard]] Outcome run_under(Words launcher, std::string_view line) const;

  std::filesystem::path program = braggbench_path();
  Environment environment;

 private:
  TemporaryFolder folder_;
};

}  // namespace braggbench::test
