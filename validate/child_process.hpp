// Runs work in a forked child, so that a crash or a hang is a verdict and not the end of the run.
// The caller must not have loaded a port: OpenMP and GPU runtimes do not survive a fork.
#pragma once

#include <functional>

#include <nlohmann/json_fwd.hpp>

#include "runtime/port_session.hpp"
#include "runtime/status.hpp"
#include "validate/shared_memory.hpp"

namespace braggbench {

// A signal such as Ctrl-C came while a child ran. The child is gone; the program should clean up
// and then die of that signal.
struct Interrupted {
  int signal;
};

// Lets a child wait while its parent looks at what it has made so far.
class Handover {
 public:
  // If `in_parent` throws, the child is ended.
  explicit Handover(std::function<void()> in_parent);

  // In the child. It returns after `in_parent`, and the child's time limit then starts afresh.
  void operator()() const;

  // In the parent.
  [[nodiscard]] bool is_awaited() const;
  void serve() const;

 private:
  struct Turns;
  [[nodiscard]] Turns& turns() const;

  std::function<void()> in_parent_;
  SharedMemory shared_;
};

// A child has ended with a status other than 0.
struct ChildExit : PortError {
  explicit ChildExit(int number)
      : PortError(Status::crash, "exited with status " + std::to_string(number)),
        exit_status(number) {}

  int exit_status;
};

// For a status from `waitpid`. Throws a PortError unless the child has exited with 0.
void require_clean_exit(int wait_status);

// Tells the programs that this process will start, through the environment.
void pass_on(DeviceChoice choice);

// Returns the seconds that the child took to exit with status 0; else throws a PortError. Whatever
// the child started is ended with it.
double run_child(const std::function<void()>& work, double timeout_s,
                 const Handover* handover = nullptr);

// The same for a port's work. It throws again the PortError or InputError that `work` threw. What
// the child prints goes to standard error.
void run_isolated(const std::function<void()>& work, double timeout_s,
                  const Handover* handover = nullptr);

// A value that a child sets and its parent then gets. It is null if none was set.
class ChildAnswer {
 public:
  void set(const nlohmann::json& value) const;
  [[nodiscard]] nlohmann::json get() const;

 private:
  SharedMemory shared_{std::size_t{1} << 24U};
};

}  // namespace braggbench
