#include "bench/cache_sweep.hpp"

#include <algorithm>

#include <benchmark/benchmark.h>

#include "support/parallel.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;
// No port states the size of its cache. An H100's is 50 MB.
constexpr std::size_t kGpuFillerBytes = 256 * kMebibyte;
constexpr std::size_t kCacheLineBytes = 64;

// Twice the last cache, of which some processors have one for every eight cores.
std::size_t cpu_filler_bytes(int threads) {
  std::size_t largest = 16 * kMebibyte;
  for (const benchmark::CPUInfo::CacheInfo& cache : benchmark::CPUInfo::Get().caches)
    largest = std::max<std::size_t>(largest, std::max(cache.size, 0));
  return std::min(2 * largest * ((std::max(threads, 1) + 7) / 8), 512 * kMebibyte);
}

}  // namespace

// Ones, since pages of zeros may all be the same page.
std::vector<std::uint8_t> cache_filler_for(const PortFacts& port) {
  return std::vector<std::uint8_t>(
      port.is_gpu ? kGpuFillerBytes : cpu_filler_bytes(port.device.threads), 1);
}

CacheSweep::CacheSweep(const PortSession& session, const std::vector<std::uint8_t>& filler)
    : filler_(filler),
      is_gpu_(session.port().processor == BB_GPU),
      threads_(std::max(session.device().threads, 1)) {
  try {
    if (is_gpu_ && !filler.empty() && session.port().create_buffer != nullptr)
      on_device_.emplace(session, filler.size());
  } catch (const PortError&) {
    // The result then says that the cache was warm.
  }
}

void CacheSweep::evict() const {
  if (on_device_) {
    on_device_->write(0, std::as_bytes(std::span(filler_)));
    return;
  }
  const std::size_t share = filler_.size() / threads_;
  in_parallel(threads_, 1, [&](std::uint64_t part, std::size_t /*worker*/) {
    unsigned sum = 0;
    for (std::size_t n = 0; n < share; n += kCacheLineBytes) sum += filler_[part * share + n];
    benchmark::DoNotOptimize(sum);
  });
}

}  // namespace braggbench
