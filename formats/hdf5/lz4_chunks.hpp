// The two LZ4 filters of HDF5 that detectors write, decoded without a plug-in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace braggbench {

enum class Lz4Filter { plain = 32004, bitshuffle = 32008 };

// As its header states it. It refuses a chunk of another size.
std::size_t lz4_block_bytes(std::span<const std::byte> chunk, std::size_t decoded_bytes);

// Refuses a chunk that does not fill `elements` exactly. An element has 1, 2, 4 or 8 bytes.
void decode_lz4_chunk(Lz4Filter filter, std::span<const std::byte> chunk, std::size_t element_bytes,
                      std::span<std::byte> elements);
// Of unsigned 16-bit elements.
void decode_and_widen_lz4_chunk(Lz4Filter filter, std::span<const std::byte> chunk,
                                std::span<std::int32_t> values);

}  // namespace braggbench
