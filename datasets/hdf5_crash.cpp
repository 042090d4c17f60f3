#include "datasets/hdf5_crash.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <mutex>
#include <utility>

#include <unistd.h>

#include "datasets/unfinished_files.hpp"

namespace braggbench::hdf5 {
namespace {

constexpr int kBadInputStatus = 2;

thread_local const std::string* crash_message = nullptr;
std::array<struct sigaction, NSIG> earlier_crash_actions{};

// Any other crash goes to the earlier action: a fault comes again, and a sent signal is repeated.
void refuse_or_pass_on(int number, siginfo_t* cause, void* /*context*/) {
  if (crash_message == nullptr) {
    sigaction(number, &earlier_crash_actions[number], nullptr);
    if (cause->si_code <= 0) std::raise(number);
    return;
  }
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, crash_message->data(), crash_message->size());
  remove_unfinished_files();
  _exit(kBadInputStatus);
}

void catch_crashes() {
  struct sigaction action {};
  action.sa_sigaction = refuse_or_pass_on;
  action.sa_flags = SA_SIGINFO;
  sigfillset(&action.sa_mask);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
    sigaction(number, &action, &earlier_crash_actions[number]);
}

// A name may come from another file, and must not steer the terminal.
std::string crash_message_for(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::iscntrl(letter); }, '?');
  return "braggbench: " + name + " is damaged: HDF5 crashed while reading it\n";
}

}  // namespace

CrashRefusal::CrashRefusal(const std::filesystem::path& file)
    : message_(crash_message_for(file)), outer_message_(std::exchange(crash_message, &message_)) {
  static std::once_flag once;
  std::call_once(once, catch_crashes);
}

CrashRefusal::~CrashRefusal() { crash_message = outer_message_; }

}  // namespace braggbench::hdf5
