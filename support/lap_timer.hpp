// Times one step after another.
#pragma once

#include <chrono>
#include <utility>

namespace braggbench {

class LapTimer {
 public:
  // The seconds since the last call, or since it was made.
  double lap() {
    const Clock::time_point before = std::exchange(last_, Clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

  // The same, but the lap goes on.
  [[nodiscard]] double seconds() const { return LapTimer(*this).lap(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

}  // namespace braggbench
