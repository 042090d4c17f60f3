// Signs that a machine was busy or throttled while it timed something.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/lap_timer.hpp"

namespace braggbench {

// How long this process's threads were ready to run but had no core. It starts when it is made.
class WaitMeter {
 public:
  WaitMeter() { resume(); }
  void pause();
  void resume();

  [[nodiscard]] double waited_seconds() const { return waited_seconds_; }  // by the worst thread
  [[nodiscard]] double elapsed_seconds() const { return elapsed_seconds_; }

 private:
  std::map<std::string, double> waits_at_start_;
  LapTimer since_resumed_;
  double waited_seconds_ = 0;
  double elapsed_seconds_ = 0;
};

// The time that a virtual machine's host gave to others, which no thread sees as waiting.
class StealMeter {
 public:
  // Of the time that the cores were wanted since this was made. 0 if that is too short to say.
  [[nodiscard]] double share() const;

 private:
  struct Ticks {
    double wanted = 0;
    double stolen = 0;
  };
  static Ticks read_ticks();

  Ticks start_ = read_ticks();
};

// The time of a fixed loop of some microseconds. It grows if the clock falls or the core is shared.
double time_probe_loop();

// The last third of the times lies clearly above the first, as when a device heats up.
bool times_keep_rising(const std::vector<double>& seconds);

}  // namespace braggbench
