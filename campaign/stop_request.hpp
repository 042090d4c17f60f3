// While it lives, the first SIGINT or SIGTERM only asks the work to stop. Slurm sends the latter at
// a job's time limit.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace braggbench {

class StopRequest {
 public:
  StopRequest() {
    struct sigaction note {};
    note.sa_handler = [](int number) {
      received_ = number;
      sigaction(number, &before_[number == kSignals[0] ? 0 : 1], nullptr);
    };
    note.sa_flags = SA_RESTART;
    for (std::size_t n = 0; n < kSignals.size(); ++n) {
      sigaction(kSignals[n], nullptr, &before_[n]);
      if (before_[n].sa_handler != SIG_IGN) sigaction(kSignals[n], &note, nullptr);
    }
  }
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest() {
    for (std::size_t n = 0; n < kSignals.size(); ++n) sigaction(kSignals[n], &before_[n], nullptr);
  }

  // 0 until one comes.
  [[nodiscard]] int signal() const { return received_; }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM};
  static inline std::atomic<int> received_ = 0;
  static inline std::array<struct sigaction, kSignals.size()> before_{};
};

}  // namespace braggbench
