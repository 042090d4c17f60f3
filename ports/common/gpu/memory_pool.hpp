// Device memory that is kept for the next job. A plain allocation is slow, and freeing waits for
// the device. A runtime's own pool takes microseconds for each call, and not every HIP has one.
// With a single stream, whatever takes a block next is queued behind the work that still uses it.
#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "ports/common/gpu/block_size.hpp"

namespace braggbench::ports::gpu {

class MemoryPool {
 public:
  // It gives a block that frees itself, or nothing if there is no room.
  using Source = std::function<std::shared_ptr<void>(std::size_t size_bytes)>;

  explicit MemoryPool(Source source) : source_(std::move(source)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() = default;

  std::shared_ptr<void> take(std::size_t size_bytes) {
    for (auto kept = blocks_.lower_bound(size_bytes);
         kept != blocks_.end() && is_near_size(kept->first, size_bytes); ++kept) {
      if (is_idle(kept->second)) return kept->second;
    }
    const std::size_t rounded_bytes = block_bytes_for(size_bytes);
    std::shared_ptr<void> block = source_(rounded_bytes);
    if (!block) {
      free_idle_blocks();
      block = source_(rounded_bytes);
    }
    if (!block) {
      throw std::runtime_error("out of memory while allocating " + std::to_string(size_bytes) +
                               " bytes");
    }
    return blocks_.emplace(rounded_bytes, std::move(block))->second;
  }

 private:
  static bool is_idle(const std::shared_ptr<void>& block) { return block.use_count() == 1; }

  void free_idle_blocks() {
    for (auto kept = blocks_.begin(); kept != blocks_.end();)
      kept = is_idle(kept->second) ? blocks_.erase(kept) : std::next(kept);
  }

  Source source_;
  std::multimap<std::size_t, std::shared_ptr<void>> blocks_;  // by size
};

}  // namespace braggbench::ports::gpu
