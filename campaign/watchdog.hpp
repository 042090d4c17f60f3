// Turns a hang into an error: a port that never returns, or a rank that never answers.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace braggbench {

class Watchdog {
 public:
  // It calls `complain` on its own thread, and then ends the process with exit status 1.
  explicit Watchdog(std::function<void(const std::string&)> complain);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // Replaces the last deadline. `activity` completes "gave up ...".
  void allow(double seconds, std::string activity);

 private:
  using Clock = std::chrono::steady_clock;

  void watch();

  std::function<void(const std::string&)> complain_;
  std::mutex mutex_;
  std::condition_variable dismissal_;
  bool is_dismissed_ = false;
  Clock::time_point since_;
  double allowed_s_ = 0;
  std::string activity_;  // empty until the first deadline
  std::thread thread_;
};

}  // namespace braggbench
