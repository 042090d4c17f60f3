// Reproducible numbers for generated inputs, the same with every compiler and library.
#pragma once

#include <array>
#include <cstdint>

#include <Random123/philox.h>

namespace braggbench {

// A number in [0, 1) that depends only on the seed and the counter.
inline double seeded_uniform(std::uint64_t seed, const std::array<std::uint32_t, 4>& counter) {
  const auto block = r123::Philox4x32()(
      {{counter[0], counter[1], counter[2], counter[3]}},
      {{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32U)}});
  return static_cast<double>((std::uint64_t{block[0]} << 32U | block[1]) >> 11U) * 0x1p-53;
}

inline double seeded_uniform(std::uint64_t seed, std::uint64_t element, std::uint32_t stream) {
  return seeded_uniform(seed, {static_cast<std::uint32_t>(element),
                               static_cast<std::uint32_t>(element >> 32U), stream, UINT32_MAX});
}

}  // namespace braggbench
