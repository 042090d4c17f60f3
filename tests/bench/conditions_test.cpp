// Busy machines, throttling and cold caches.
#include <array>
#include <thread>

#include <gmock/gmock.h>
#include <sched.h>

#include "bench/cache_sweep.hpp"
#include "bench/disturbances.hpp"
#include "reports/result_reader.hpp"
#include "tests/bench/seeded_noise.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

// While it lasts, this thread and its children share one core with two threads that never rest.
class CrowdedCore {
 public:
  CrowdedCore() {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    for (std::jthread& rival : rivals_) {
      rival = std::jthread([](const std::stop_token& token) {
        while (!token.stop_requested()) time_probe_loop();
      });
    }
  }
  CrowdedCore(const CrowdedCore&) = delete;
  CrowdedCore& operator=(const CrowdedCore&) = delete;
  ~CrowdedCore() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

 private:
  cpu_set_t allowed_{};
  std::array<std::jthread, 2> rivals_;
};

TEST(Conditions, SayThatACrowdedMachineIsBusy) {
  if (!std::filesystem::exists("/proc/self/schedstat"))
    GTEST_SKIP() << "this kernel does not count waiting";
  const Workspace workspace;
  // A run must outlast the scheduler's time slice, or the rivals need never interrupt it.
  workspace.write("long.toml",
                  "flags = '-cell 9 9 9 90 90 90 -default_F 5 -N 3 -detpixels 512 -oversample 4'");
  const CrowdedCore crowd;
  const Outcome outcome = workspace.run(
      "bench --case long.toml --port openmp:tuned --threads 1 --processes 1 --json r.json");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::HasSubstr("the machine was busy"));
  const Conditions conditions =
      read_result(read_file(workspace.path("r.json"))).results.at(0).conditions;
  EXPECT_TRUE(conditions.is_busy());
  EXPECT_GT(conditions.probe_seconds, 0);
}

TEST(Conditions, DoNotCountSleepAsWaiting) {
  WaitMeter meter;
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  meter.pause();
  EXPECT_GE(meter.elapsed_seconds() - meter.waited_seconds(), 0.049);
}

TEST(Conditions, TellRisingTimesFromNoise) {
  SeededNoise noise(1);
  int false_flags = 0;
  int flags = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> seconds(30);
    for (double& sample : seconds) sample = std::exp(noise.spiky(0.02));
    false_flags += times_keep_rising(seconds) ? 1 : 0;
    for (std::size_t n = 15; n < seconds.size(); ++n) seconds[n] *= 1.2;
    flags += times_keep_rising(seconds) ? 1 : 0;
  }
  EXPECT_EQ(false_flags, 0);
  EXPECT_GE(flags, 180);
}

TEST(Sampling, IgnoresTheEnvironmentOfGoogleBenchmark) {
  Workspace workspace;
  workspace.environment = {{"BENCHMARK_REPORT_AGGREGATES_ONLY", "1"},
                           {"BENCHMARK_LIST_TESTS", "1"},
                           {"BENCHMARK_OUT", "theirs.json"}};
  const Outcome outcome =
      workspace.run("bench --case one-pixel --port openmp:tuned --seconds 0.01");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(workspace.file_names(), testing::IsEmpty());
}

TEST(ColdCache, IsForKernelsThatReadAnImageOnce) {
  const Workspace workspace;
  const Outcome outcome = workspace.run(
      "bench --case exafel-noise-cpu --case noise-one-pixel --case one-pixel --port openmp:tuned "
      "--processes 1 --seconds 0.01 --json r.json");
  ASSERT_EQ(outcome.status, 0) << outcome;
  const braggbench::Run run = read_result(read_file(workspace.path("r.json")));
  for (const Result& result : run.results)
    EXPECT_EQ(result.conditions.cold_cache, result.case_name == "exafel-noise-cpu");
  EXPECT_EQ(run.results.size(), 3U);
}

TEST(ColdCache, GoesThroughTheBuffersOfAGpuPortThatHasThem) {
  static std::uint64_t written_bytes = 0;
  const std::vector<std::uint8_t> filler(1000);
  bb_port port{};
  port.processor = BB_GPU;
  const PortSession session(port, {});
  EXPECT_FALSE(CacheSweep(session, filler).is_possible());

  port.create_buffer = [](auto...) -> bb_status { return BB_ERROR; };
  port.destroy_buffer = [](bb_buffer*) {};
  port.write_buffer = [](bb_buffer*, std::uint64_t, const void*, std::uint64_t size_bytes,
                         bb_text*) -> bb_status {
    written_bytes += size_bytes;
    return BB_OK;
  };
  EXPECT_FALSE(CacheSweep(session, filler).is_possible());

  port.create_buffer = [](auto...) -> bb_status { return BB_OK; };
  const CacheSweep sweep(session, filler);
  ASSERT_TRUE(sweep.is_possible());
  sweep.evict();
  EXPECT_EQ(written_bytes, filler.size());
}

}  // namespace
}  // namespace braggbench::test
