// A GPU's memory and launches on one host thread. Its bugs then do the same on every run, and
// nothing that C++ leaves undefined.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include "ports/common/cpu/host_device.hpp"

namespace braggbench::ports::faults {

inline constexpr std::uint64_t kWaveLanes = 64;
inline constexpr std::uint64_t kBlockThreads = 4 * kWaveLanes;

inline constexpr const char* kOutOfMemory = "out of device memory";

class Context : public HostContext {
 public:
  Context() = default;
  Context(const bb_options& /*options*/, bb_device& device) { device.threads = 1; }

  // As on a GPU, a write just past the end lands in slack and does not trap.
  std::unique_ptr<bb_buffer> allocate(std::size_t size_bytes) override {
    constexpr std::size_t kMemoryBytes = std::size_t{1} << 40U;
    constexpr std::size_t kSlackBytes = 256;
    if (size_bytes > kMemoryBytes) throw std::length_error(kOutOfMemory);
    return HostContext::allocate(size_bytes + kSlackBytes);
  }

  std::unique_ptr<bb_buffer> mirror(const void* host, std::size_t size_bytes) override {
    std::unique_ptr<bb_buffer> copy = allocate(size_bytes);
    copy->write(0, host, size_bytes);
    return copy;
  }

  // Zero at first. After that it holds what the last run left.
  std::vector<double> scratch;
};

// A launch of whole blocks, with a thread for each of `count` items.
struct Grid {
  using Count = std::uint64_t;

  Count (*blocks_for)(Count count) = [](Count count) {
    return (count + kBlockThreads - 1) / kBlockThreads;
  };
  bool (*has_item)(Count thread, Count count) = [](Count thread, Count count) {
    return thread < count;
  };

  template <class Body>
  void launch(Count count, const Body& body) const {
    const Count threads = blocks_for(count) * kBlockThreads;
    for (Count thread = 0; thread < threads; ++thread) {
      if (has_item(thread, count)) body(thread);
    }
  }
};

inline std::uint64_t full_blocks_only(std::uint64_t count) { return count / kBlockThreads; }

// Without `volatile`, GCC 12 may drop the rounding when it vectorises.
inline double in_fp32(double value) {
  const volatile auto rounded = static_cast<float>(value);
  return rounded;
}

}  // namespace braggbench::ports::faults
