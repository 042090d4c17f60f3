// A handler may only make system calls and use lock-free atomics. It must not allocate.
#include "app/signals.hpp"

#include <array>
#include <csignal>
#include <future>

#include <hdf5.h>
#include <pthread.h>
#include <unistd.h>

#include "formats/hdf5/hdf5_crash.hpp"
#include "support/unfinished_files.hpp"

namespace braggbench::app {
namespace {

void tidy_and_die(int number) {
  remove_unfinished_files();
  std::signal(number, SIG_DFL);
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, number);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  std::raise(number);
  _exit(128 + number);  // a container's first process cannot die of such a signal
}

std::array<struct sigaction, NSIG> earlier_crash_actions{};

void write_error(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

// Nothing can safely go on after a crash, so no exception is thrown.
void blame_file_or_pass_on(int number, siginfo_t* cause, void* /*context*/) {
  const std::string* name = hdf5::FileBeingRead::name();
  if (name == nullptr) {
    // A fault comes again by itself, and a signal that was sent is repeated.
    sigaction(number, &earlier_crash_actions[number], nullptr);
    if (cause->si_code <= 0) std::raise(number);
    return;
  }
  write_error("braggbench: ");
  // A name may come from another file, and must not steer the terminal.
  for (const char& letter : *name)
    write_error(
        std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? "?" : std::string_view(&letter, 1));
  write_error(" is damaged: HDF5 crashed while reading it\n");
  remove_unfinished_files();
  constexpr int kBadInputStatus = 2;
  _exit(kBadInputStatus);
}

// Makes this thread crash once it has computed for two seconds. Waiting for a disk does not count.
class LoopBreaker {
 public:
  LoopBreaker() {
    const pthread_t watched = pthread_self();
    clockid_t clock{};
    if (pthread_getcpuclockid(watched, &clock) != 0) return;
    const auto seconds = [clock] {
      timespec time{};
      clock_gettime(clock, &time);
      return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    };
    watching_ =
        std::async(std::launch::async, [=, last = seconds() + 2, done = done_.get_future()] {
          while (done.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
            if (seconds() > last) pthread_kill(watched, SIGABRT);
          }
        });
  }

  LoopBreaker(const LoopBreaker&) = delete;
  LoopBreaker& operator=(const LoopBreaker&) = delete;
  ~LoopBreaker() { done_.set_value(); }

 private:
  std::promise<void> done_;
  std::future<void> watching_;
};

}  // namespace

void handle_signals() {
  static_cast<void>(UnfinishedFiles());  // makes the list, which a handler must not do
  struct sigaction tidy {};
  tidy.sa_handler = tidy_and_die;
  tidy.sa_mask = ending_signals();
  for (const int number : kEndingSignals) {
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    if (before.sa_handler == SIG_DFL) sigaction(number, &tidy, nullptr);
  }

  struct sigaction crash {};
  crash.sa_sigaction = blame_file_or_pass_on;
  crash.sa_flags = SA_SIGINFO;
  sigfillset(&crash.sa_mask);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
    sigaction(number, &crash, &earlier_crash_actions[number]);
  hdf5::watch_for_loop = []() -> std::shared_ptr<void> { return std::make_shared<LoopBreaker>(); };
}

void survive_full_disks() {
  H5dont_atexit();  // it would crash on a file that it could not close
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace braggbench::app
