// The two LZ4 filters of HDF5 that detectors write, decoded without a plug-in.
#pragma once

#include <cstddef>
#include <span>

namespace braggbench {

enum class Lz4Filter { plain = 32004, bitshuffle = 32008 };

// Refuses a chunk that does not fill `elements` exactly. An element has 1, 2, 4 or 8 bytes.
void decode_lz4_chunk(Lz4Filter filter, std::span<const std::byte> chunk, std::size_t element_bytes,
                      std::span<std::byte> elements);

}  // namespace braggbench
