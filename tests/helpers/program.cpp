#include "tests/helpers/program.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iterator>
#include <sstream>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;

Words environment_with(const Environment& changes) {
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> null_terminated(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

Words split_on_blanks(std::string_view line) {
  std::istringstream stream{std::string(line)};
  return {std::istream_iterator<std::string>(stream), {}};
}

fs::path braggbench_path() { return program_path().parent_path() / "braggbench"; }

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 60'000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit status " << outcome.status << "\n" << outcome.out << outcome.err;
}

Process::Process(Words command, const fs::path& folder, const Environment& changes) {
  const fs::path out = streams_.path() / "out";
  const fs::path err = streams_.path() / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  // A shell's background jobs ignore SIGINT, and the program would inherit that.
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  Words environment = environment_with(changes);
  const int error =
      posix_spawn(&id_, command.front().c_str(), &actions, &attributes,
                  null_terminated(command).data(), null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command.front());
}

Process::~Process() {
  if (id_ == 0) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::send(int signal) const {
  if (id_ != 0) kill(id_, signal);
}

std::string Process::err_so_far() const { return read_file(streams_.path() / "err").content; }

Outcome Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  id_ = 0;
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          read_file(streams_.path() / "out").content, err_so_far()};
}

void Workspace::link(const std::string& name, const fs::path& target) const {
  fs::remove(path(name));
  fs::create_symlink(target, path(name));
}

Words Workspace::file_names() const {
  Words names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_.path())) {
    names.push_back(entry.path().lexically_relative(folder_.path()));
  }
  std::sort(names.begin(), names.end());
  return names;
}

Process Workspace::start(std::string_view line, const Words& more) const {
  Words command = split_on_blanks(line);
  command.insert(command.begin(), program);
  command.insert(command.end(), more.begin(), more.end());
  return {command, folder_.path(), environment};
}

Outcome Workspace::run_under(Words launcher, std::string_view line) const {
  launcher.push_back(program);
  for (const std::string& word : split_on_blanks(line)) launcher.push_back(word);
  return Process(launcher, folder_.path(), environment).wait();
}

}  // namespace braggbench::test
