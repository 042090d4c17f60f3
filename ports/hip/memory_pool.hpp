// Device memory that is kept for the next job. hipMalloc is slow, hipFree waits for the device, and
// not every HIP has a pool in stream order. With a single stream none is needed: whatever takes a
// block next is queued behind the work that still uses it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "ports/common/gpu/block_size.hpp"

namespace braggbench::ports::hip {

class MemoryPool {
 public:
  // It gives a block that frees itself, or nothing if there is no room.
  using Source = std::function<std::shared_ptr<void>(std::size_t size_bytes)>;

  explicit MemoryPool(Source source) : source_(std::move(source)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() = default;

  std::shared_ptr<void> take(std::size_t size_bytes) {
    const std::size_t rounded_bytes = gpu::block_bytes_for(size_bytes);
    for (const std::shared_ptr<void>& block : blocks_[rounded_bytes]) {
      if (is_idle(block)) return block;
    }
    std::shared_ptr<void> block = source_(rounded_bytes);
    if (!block) {
      free_idle_blocks();
      block = source_(rounded_bytes);
    }
    if (!block) {
      throw std::runtime_error("out of memory while allocating " + std::to_string(size_bytes) +
                               " bytes");
    }
    return blocks_[rounded_bytes].emplace_back(std::move(block));
  }

 private:
  static bool is_idle(const std::shared_ptr<void>& block) { return block.use_count() == 1; }

  void free_idle_blocks() {
    for (auto& [size_bytes, blocks] : blocks_)
      blocks.erase(std::remove_if(blocks.begin(), blocks.end(), is_idle), blocks.end());
  }

  Source source_;
  std::map<std::size_t, std::vector<std::shared_ptr<void>>> blocks_;
};

}  // namespace braggbench::ports::hip
