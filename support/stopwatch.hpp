// The elapsed time during which at least one thread was doing some kind of work.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>

namespace braggbench {

class Stopwatch {
 public:
  // Returns work().
  template <class Work>
  auto time(Work work) {
    start();
    const auto stop_at_exit = [](Stopwatch* watch) { watch->stop(); };
    const std::unique_ptr<Stopwatch, decltype(stop_at_exit)> running(this, stop_at_exit);
    return work();
  }

  [[nodiscard]] double seconds() const { return total_.count(); }

 private:
  using Clock = std::chrono::steady_clock;

  void start() {
    const std::lock_guard lock(mutex_);
    if (workers_++ == 0) started_ = Clock::now();
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    if (--workers_ == 0) total_ += Clock::now() - started_;
  }

  std::mutex mutex_;
  int workers_ = 0;
  Clock::time_point started_;
  std::chrono::duration<double> total_{};
};

}  // namespace braggbench
