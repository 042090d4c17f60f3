#include "validate/child_process.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>
#include <system_error>

#include <nlohmann/json.hpp>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/input_error.hpp"
#include "support/lap_timer.hpp"

namespace braggbench {
namespace {

// Holds back the signals that end a wait, so that none is lost before the wait begins.
class HeldSignals {
 public:
  HeldSignals() {
    std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, exit statuses would be too
    sigemptyset(&held_);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&held_, number);
    }
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { release(); }

  void hold() const { pthread_sigmask(SIG_BLOCK, &held_, nullptr); }
  void release() const { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  // The signal that came, or -1.
  [[nodiscard]] int wait(double seconds) const {
    const timespec limit{0, static_cast<long>(1e9 * std::clamp(seconds, 0.0, 0.5))};
    return sigtimedwait(&held_, nullptr, &limit);
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

[[noreturn]] void be_child(const std::function<void()>& work, pid_t parent) noexcept {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  std::signal(SIGTTOU, SIG_IGN);  // it is no longer in the terminal's foreground group
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  end_forked_copy = [] { _exit(0); };
  work();
  std::fflush(nullptr);
  _exit(0);
}

// Leaves the child unreaped, so that its number still names its process group.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child;
}

// Ends its whole process group, and returns its status.
int end_child(pid_t child) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

// Ctrl-C must reach the parent meanwhile, since it may judge for long.
void serve_child(const Handover& handover, const HeldSignals& signals, pid_t child) {
  try {
    signals.release();
    handover.serve();
    signals.hold();
  } catch (...) {
    end_child(child);
    throw;
  }
}

nlohmann::json outcome_of(const std::function<void()>& work) {
  try {
    work();
    return {{"status", Status::pass}};
  } catch (const PortError& error) {
    return {{"status", error.status}, {"reason", error.what()}};
  } catch (const InputError& error) {
    return {{"bad_input", error.what()}};
  } catch (const std::exception& error) {
    return {{"status", Status::crash},
            {"reason", std::string("uncaught exception: ") + error.what()}};
  }
}

}  // namespace

struct Handover::Turns {
  std::atomic<bool> child_waits;
  sem_t resumption;
};

Handover::Handover(std::function<void()> in_parent)
    : in_parent_(std::move(in_parent)), shared_(sizeof(Turns)) {
  sem_init(&(new (shared_.data()) Turns())->resumption, /*pshared=*/1, 0);
}

Handover::Turns& Handover::turns() const { return *reinterpret_cast<Turns*>(shared_.data()); }

void Handover::operator()() const {
  turns().child_waits = true;
  kill(getppid(), SIGCHLD);  // the signal that the parent waits for
  while (sem_wait(&turns().resumption) != 0) {
  }
}

bool Handover::is_awaited() const { return turns().child_waits; }

void Handover::serve() const {
  in_parent_();
  turns().child_waits = false;
  sem_post(&turns().resumption);
}

double run_child(const std::function<void()>& work, double timeout_s, const Handover* handover) {
  std::fflush(nullptr);
  const HeldSignals signals;
  const pid_t parent = getpid();
  LapTimer timer;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    signals.release();
    be_child(work, parent);
  }
  setpgid(child, child);

  std::optional<int> interruption;
  while (!has_ended(child) && timer.seconds() < timeout_s && !interruption) {
    if (handover != nullptr && handover->is_awaited()) {
      serve_child(*handover, signals, child);
      timer.lap();
      continue;
    }
    const int number = signals.wait(timeout_s - timer.seconds());
    if (number > 0 && number != SIGCHLD) interruption = number;
  }
  const double seconds = timer.seconds();
  const bool ended = has_ended(child);
  const int status = end_child(child);

  if (interruption) throw Interrupted{*interruption};
  if (!ended) throw PortError(Status::timeout, fmt::format("no answer in {:g} s", timeout_s));
  require_clean_exit(status);
  return seconds;
}

void require_clean_exit(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    throw PortError(Status::crash, fmt::format("killed by signal {} ({})", WTERMSIG(wait_status),
                                               strsignal(WTERMSIG(wait_status))));
  }
  if (WEXITSTATUS(wait_status) != 0) throw ChildExit(WEXITSTATUS(wait_status));
}

void pass_on(DeviceChoice choice) {
  if (choice.threads > 0) setenv("OMP_NUM_THREADS", std::to_string(choice.threads).c_str(), 1);
  setenv("BRAGGBENCH_DEVICE", std::to_string(choice.device).c_str(), 1);
}

void run_isolated(const std::function<void()>& work, double timeout_s, const Handover* handover) {
  const ChildAnswer answer;
  run_child(
      [&] {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        const pid_t self = getpid();
        const nlohmann::json outcome = outcome_of(work);
        if (getpid() == self) answer.set(outcome);  // or else a port forked, and this is its copy
      },
      timeout_s, handover);

  const nlohmann::json outcome = answer.get();
  if (!outcome.is_object()) throw PortError(Status::crash, "the port ended the process");
  if (outcome.contains("bad_input")) throw InputError(outcome.at("bad_input").get<std::string>());
  if (outcome.at("status") != Status::pass)
    throw PortError(outcome.at("status"), outcome.at("reason"));
}

// CBOR, unlike JSON's text, holds any bytes and any double.
void ChildAnswer::set(const nlohmann::json& value) const {
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(value);
  if (bytes.size() > shared_.size_bytes()) throw std::length_error("the answer is too long");
  std::memcpy(shared_.data(), bytes.data(), bytes.size());
}

nlohmann::json ChildAnswer::get() const {
  const auto* first = reinterpret_cast<const std::uint8_t*>(shared_.data());
  if (*first == 0) return {};
  return nlohmann::json::from_cbor(first, first + shared_.size_bytes(), /*strict=*/false,
                                   /*allow_exceptions=*/false);
}

}  // namespace braggbench
