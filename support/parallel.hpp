// Spreads independent calls over this process's cores. The threads are gone when it returns, unlike
// OpenMP's, so it is safe to fork afterwards.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <vector>

#include <sched.h>

namespace braggbench {

inline std::size_t worker_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

// Calls work(n, worker) for each n below `count`. Workers take `batch` numbers at a time.
template <class Work>
void in_parallel(std::uint64_t count, std::uint64_t batch, const Work& work,
                 std::size_t workers = worker_count()) {
  std::atomic<std::uint64_t> next = 0;
  const auto take_batches = [&](std::size_t worker) {
    for (std::uint64_t first = next.fetch_add(batch); first < count;
         first = next.fetch_add(batch)) {
      for (std::uint64_t n = first; n < std::min(first + batch, count); ++n) work(n, worker);
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t worker = 1; worker < workers && worker * batch < count; ++worker) {
    helpers.push_back(std::async(std::launch::async, take_batches, worker));
  }
  take_batches(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace braggbench
