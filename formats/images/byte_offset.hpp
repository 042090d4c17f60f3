// CBF's byte-offset compression: each pixel is its difference from the one before, in 1, 2, 4 or 8
// little-endian bytes. The least value of a width says that the next width follows.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace braggbench {

// Sums are taken modulo 2^32. Refuses a stream that ends early or has bytes left.
void decode_byte_offsets(std::string_view stream, std::span<std::int32_t> pixels);

}  // namespace braggbench
