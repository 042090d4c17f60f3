// Allocating or freeing a View waits for the whole device, so released ones are kept for reuse.
// All work is in one queue, where a block's next use follows its last.
#pragma once

#include <cstddef>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "ports/common/gpu/block_size.hpp"
#include "ports/kokkos/spaces.hpp"

namespace braggbench::ports::kokkos {

class MemoryPool {
 public:
  using Block = Kokkos::View<char*, Space::memory_space>;

  // Of at least that size.
  Block take(std::size_t size_bytes) {
    const auto found = spare_.lower_bound(size_bytes);
    if (found != spare_.end() && gpu::is_near_size(found->first, size_bytes))
      return std::move(spare_.extract(found).mapped());
    const std::size_t capacity_bytes = gpu::block_bytes_for(size_bytes);
    try {
      return uninitialised<char>("buffer", capacity_bytes);
    } catch (const std::exception&) {
      spare_.clear();  // which may make room
    }
    try {
      return uninitialised<char>("buffer", capacity_bytes);
    } catch (const std::exception& error) {
      throw std::runtime_error(std::string("out of memory: ") + error.what());
    }
  }

  void give_back(const Block& block) { spare_.emplace(block.size(), block); }

 private:
  std::multimap<std::size_t, Block> spare_;
};

}  // namespace braggbench::ports::kokkos
