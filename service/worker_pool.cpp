#include "service/worker_pool.hpp"

#include <array>
#include <csignal>
#include <cstring>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "service/refusal.hpp"
#include "service/service.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"
#include "support/parallel.hpp"

namespace braggbench::service {

// It is a new run of the program, since OpenMP and GPU runtimes do not survive a fork. It inherits
// the service's blocked signals, so Ctrl-C does not cut its request short.
class WorkerProcess {
 public:
  explicit WorkerProcess(const Json& setup) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(errno);
    socket_ = ends[0];
    std::string program = program_path();
    std::string argument(kWorkerArgument);
    const std::array<char*, 3> words{program.data(), argument.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    const int error = posix_spawn(&id_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) {
      close(socket_);
      fail(error);
    }
    send_message(socket_, setup);
  }
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() {
    close(socket_);
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  [[nodiscard]] bool has_died_idle() const { return stirs_within(socket_, 0); }

  // After a Refusal the worker is of no more use.
  [[nodiscard]] Json exchange(const Json& request, double timeout_s) const {
    if (send_message(socket_, request) && !stirs_within(socket_, timeout_s))
      throw Refusal(kTimedOut, fmt::format("the work was stopped after {:g} s", timeout_s));
    std::optional<Json> reply = receive_message(socket_);
    if (!reply) throw Refusal(kFailed, "its reader crashed, so the file is probably damaged");
    return *std::move(reply);
  }

 private:
  [[noreturn]] static void fail(int error) {
    throw Refusal(kFailed, "cannot start a worker: " + std::generic_category().message(error));
  }

  pid_t id_ = 0;
  int socket_ = -1;
};

Deadline deadline_in(double seconds) {
  return Deadline::clock::now() +
         std::chrono::duration_cast<Deadline::duration>(std::chrono::duration<double>(seconds));
}

WorkerPool::WorkerPool(Json setup, std::size_t count, double timeout_s)
    : setup_(std::move(setup)), size_(count), timeout_s_(timeout_s), free_(count) {}

WorkerPool::~WorkerPool() = default;

WorkerPool::Seat WorkerPool::take_seat(Deadline turn_by) {
  std::unique_lock lock(mutex_);
  const auto own = waiting_.emplace(waiting_.end());
  const bool has_turn = Deadline::clock::now() < turn_by && own->wait_until(lock, turn_by, [&] {
    return own == waiting_.begin() && !free_.empty();
  });
  waiting_.erase(own);
  if (!waiting_.empty()) waiting_.front().notify_one();
  if (!has_turn) throw Refusal(kBusy, fmt::format("its turn did not come in {:g} s", timeout_s_));
  Seat seat = std::move(free_.back());
  free_.pop_back();
  return seat;
}

void WorkerPool::give_back(Seat seat) {
  const std::lock_guard lock(mutex_);
  const auto place = seat ? free_.end() : free_.begin();
  free_.insert(place, std::move(seat));
  if (!waiting_.empty()) waiting_.front().notify_one();
}

Json WorkerPool::ask_in(Seat& seat, const Json& request, double timeout_s) {
  Json reply;
  try {
    if (seat && seat->has_died_idle()) {
      ++lost_;
      seat.reset();
    }
    if (!seat) seat = std::make_unique<WorkerProcess>(setup_);
    reply = seat->exchange(request, timeout_s);
  } catch (...) {
    ++lost_;
    seat.reset();
    throw;
  }
  if (!reply.contains("refusal")) return reply;
  // A GPU's context may be broken for good.
  if (reply["status"] == kFailed) seat.reset();
  throw Refusal(reply["status"], reply["refusal"]);
}

Json WorkerPool::ask(const Json& request, Deadline turn_by) {
  Seat seat = take_seat(turn_by);
  try {
    Json reply = ask_in(seat, request, timeout_s_);
    give_back(std::move(seat));
    return reply;
  } catch (...) {
    give_back(std::move(seat));
    throw;
  }
}

void WorkerPool::warm_up(const Json& request) {
  constexpr double kLongestStartS = 600;
  in_parallel(size_, 1, [&](std::uint64_t n, std::size_t /*worker*/) {
    ask_in(free_[n], request, kLongestStartS);
  });
}

}  // namespace braggbench::service
