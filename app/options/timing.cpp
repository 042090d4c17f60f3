#include "app/options/command_line.hpp"

namespace braggbench::app {

void add_timing(CLI::App& command, TimingOptions& timing) {
  command
      .add_option("--processes", timing.processes,
                  "Processes in which to time each variant (default: 1)")
      ->check(CLI::Range(1, 1000));
  command
      .add_option("--seconds", timing.seconds, "To spend on 3 to 30 samples in each (default: 1)")
      ->check(above_zero());
}

}  // namespace braggbench::app
