// Stands in for Random123 where that is not installed, with the two calls that we make of it.
// Philox4x32 is from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (SC11).
#pragma once

#include <cstddef>
#include <cstdint>

#ifndef R123_CUDA_DEVICE
#define R123_CUDA_DEVICE
#endif

struct philox4x32_ctr_t {
  std::uint32_t v[4];
  std::uint32_t operator[](std::size_t word) const { return v[word]; }
};

struct philox4x32_key_t {
  std::uint32_t v[2];
};

R123_CUDA_DEVICE inline philox4x32_ctr_t philox4x32_R(unsigned rounds, philox4x32_ctr_t block,
                                                      philox4x32_key_t key) {
  for (unsigned round = 0; round < rounds; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53U} * block.v[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57U} * block.v[2];
    block = {{static_cast<std::uint32_t>(second >> 32U) ^ block.v[1] ^ key.v[0],
              static_cast<std::uint32_t>(second),
              static_cast<std::uint32_t>(first >> 32U) ^ block.v[3] ^ key.v[1],
              static_cast<std::uint32_t>(first)}};
    key.v[0] += 0x9E3779B9U;  // the golden ratio
    key.v[1] += 0xBB67AE85U;  // sqrt(3) - 1
  }
  return block;
}

namespace r123 {

struct Philox4x32 {
  philox4x32_ctr_t operator()(philox4x32_ctr_t counter, philox4x32_key_t key) const {
    return philox4x32_R(10, counter, key);
  }
};

}  // namespace r123
