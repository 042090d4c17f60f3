#include "formats/hdf5/hdf5_crash.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <csignal>
#include <ctime>
#include <mutex>
#include <utility>

#include <pthread.h>
#include <unistd.h>

#include "support/unfinished_files.hpp"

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

LoopBreaker::LoopBreaker() {
  const pthread_t watched = pthread_self();
  clockid_t clock{};
  if (pthread_getcpuclockid(watched, &clock) != 0) return;
  const auto seconds = [clock] {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  watching_ = std::async(std::launch::async, [=, last = seconds() + 2, done = done_.get_future()] {
    while (done.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
      if (seconds() > last) pthread_kill(watched, SIGABRT);
    }
  });
}

}  // namespace braggbench::hdf5
