#include "bench/disturbances.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <numeric>

#include <benchmark/benchmark.h>

namespace braggbench {
namespace {

std::map<std::string, double> waits_by_thread() {
  std::map<std::string, double> seconds;
  std::error_code missing;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", missing)) {
    double running_ns = 0;
    double waiting_ns = 0;
    std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
    seconds[thread.path().filename()] = 1e-9 * waiting_ns;
  }
  return seconds;
}

}  // namespace

void WaitMeter::resume() {
  since_resumed_.lap();
  waits_at_start_ = waits_by_thread();
}

void WaitMeter::pause() {
  double longest = 0;
  for (const auto& [thread, seconds] : waits_by_thread())
    longest = std::max(longest, seconds - waits_at_start_[thread]);
  const double elapsed_s = since_resumed_.seconds();
  elapsed_seconds_ += elapsed_s;
  waited_seconds_ += std::min(longest, elapsed_s);
}

StealMeter::Ticks StealMeter::read_ticks() {
  std::ifstream file("/proc/stat");
  std::string label;
  file >> label;
  std::array<double, 8> ticks{};  // user, nice, system, idle, iowait, irq, softirq, steal
  for (double& count : ticks) file >> count;
  return {std::accumulate(ticks.begin(), ticks.end(), 0.0) - ticks[3] - ticks[4], ticks[7]};
}

double StealMeter::share() const {
  constexpr double kLeastTicks = 20;
  const Ticks now = read_ticks();
  const double wanted = now.wanted - start_.wanted;
  return wanted < kLeastTicks ? 0 : std::clamp((now.stolen - start_.stolen) / wanted, 0.0, 1.0);
}

double time_probe_loop() {
  std::array<double, 32> sums{};  // enough independent ones to keep every unit of the core busy
  const LapTimer timer;
  for (int step = 0; step < 2000; ++step) {
    for (double& sum : sums) sum = 0.5 * sum + 1;
    benchmark::DoNotOptimize(sums);
  }
  return timer.seconds();
}

bool times_keep_rising(const std::vector<double>& seconds) {
  const std::size_t third = seconds.size() / 3;
  if (third < 4) return false;
  std::vector<double> first(seconds.begin(), seconds.begin() + third);
  std::vector<double> last(seconds.end() - third, seconds.end());
  std::sort(first.begin(), first.end());
  std::sort(last.begin(), last.end());
  return last[third / 10] > 1.05 * first[third - 1 - third / 10];
}

}  // namespace braggbench
