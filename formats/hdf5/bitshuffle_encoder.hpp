// Makes chunks of HDF5's filter bitshuffle-LZ4 from 4-byte elements. lz4_chunks.hpp decodes them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace braggbench {

// A chunk is a header, and then its elements in runs. All runs but the last must be whole blocks.
inline constexpr std::size_t kBitshuffleBlockElements = 4096;

void start_bitshuffled_chunk(std::size_t element_count, std::vector<std::uint8_t>& chunk);
void append_bitshuffled(std::span<const std::uint32_t> elements, std::vector<std::uint8_t>& chunk);

}  // namespace braggbench
