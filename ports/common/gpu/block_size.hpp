// The sizes in which the pools of device memory take their blocks.
#pragma once

#include <algorithm>
#include <cstddef>

namespace braggbench::ports::gpu {

// Up by at most an eighth, or to a multiple of 256, so that lists of similar lengths share blocks.
inline std::size_t block_bytes_for(std::size_t size_bytes) {
  std::size_t step = 256;
  while (step <= size_bytes / 16) step *= 2;
  return std::max({step, size_bytes, (size_bytes + step - 1) / step * step});  // the sum may wrap
}

// Whether a kept block that is large enough wastes little enough.
inline bool is_near_size(std::size_t block_bytes, std::size_t size_bytes) {
  return block_bytes - size_bytes <= size_bytes / 2 + 256;
}

}  // namespace braggbench::ports::gpu
