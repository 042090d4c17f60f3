// Allocating or freeing a View waits for the whole device, so released ones are kept for reuse.
// All work is in one queue, where a block's next use follows its last.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <map>
#include <utility>

#include "ports/kokkos/spaces.hpp"

namespace braggbench::ports::kokkos {

class MemoryPool {
 public:
  using Block = Kokkos::View<char*, Space::memory_space>;

  // Of at least that size.
  Block take(std::size_t size_bytes) {
    const std::size_t capacity_bytes = rounded_up(size_bytes);
    if (const auto found = spare_.find(capacity_bytes); found != spare_.end())
      return std::move(spare_.extract(found).mapped());
    try {
      return uninitialised<char>("buffer", capacity_bytes);
    } catch (const std::exception&) {
      spare_.clear();  // which may make room
      return uninitialised<char>("buffer", capacity_bytes);
    }
  }

  void give_back(const Block& block) { spare_.emplace(block.size(), block); }

 private:
  // By at most an eighth, so that similar sizes share their blocks.
  static std::size_t rounded_up(std::size_t size_bytes) {
    std::size_t step = 256;
    while (step <= size_bytes / 16) step *= 2;
    return std::max(size_bytes, (size_bytes + step - 1) / step * step);  // the sum may wrap
  }

  std::multimap<std::size_t, Block> spare_;
};

}  // namespace braggbench::ports::kokkos
