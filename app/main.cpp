#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <new>

#include <unistd.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/signals.hpp"
#include "formats/hdf5/hdf5_links.hpp"
#include "support/file_guard.hpp"
#include "support/input_error.hpp"
#include "validate/faults/faults.hpp"

namespace braggbench::app {
namespace {

// Under the name nanoBragg the program is `simulate` with that program's model.
std::vector<std::string> command_words(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (std::filesystem::path(argv[0]).filename() != "nanoBragg") return words;
  const auto names_case = [](const std::string& word) { return word.starts_with("--case"); };
  if (!words.empty() && std::none_of(words.begin(), words.end(), names_case))
    words.insert(words.begin(), {"--model", "nanobragg"});
  words.insert(words.begin(), "simulate");
  return words;
}

int run_command(int argc, char** argv) {
  try {
    handle_signals();
    end_forked_copy = [] { _exit(0); };
    add_built_in_port("faults", faults_port);
    // Cray's DVS and some NFS mounts fail every lock. Unlike a file's access property, the variable
    // also reaches the files behind its links.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    if (argc == 2 && argv[1] == service::kWorkerArgument) {
      service::work();
      return kSuccess;
    }
    const FileGuard guard(hdf5::files_behind);
    note_input(program_path());
    return dispatch(command_words(argc, argv));
  } catch (const InputError& error) {
    say(error.what());
    return kBadInput;
  } catch (const std::filesystem::filesystem_error& error) {
    say(error.what());
    return kBadInput;
  } catch (const std::bad_alloc& error) {
    say(std::string("not enough memory: ") + error.what());
    return kBadInput;
  } catch (const PortError& error) {
    say(error.what());
    return is_failure(error.status) ? kDisagreement : kNothingChecked;
  } catch (const Interrupted& interruption) {
    std::raise(interruption.signal);
  } catch (const std::exception& error) {
    if (std::ferror(stdout) != 0) return kBadInput;  // printing failed, which main reports
    say(error.what());
  }
  return kDisagreement;
}

}  // namespace
}  // namespace braggbench::app

int main(int argc, char** argv) {
  using namespace braggbench::app;
  const int status = run_command(argc, argv);
  errno = 0;
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  std::fprintf(stderr, "braggbench: cannot write the standard output%s%s\n", errno != 0 ? ": " : "",
               errno != 0 ? std::strerror(errno) : "");
  return status == kDisagreement ? status : kBadInput;
}
