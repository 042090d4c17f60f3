// Reading and writing a chunk's bytes outside the HDF5 library, which lets only one thread in at a
// time.
#pragma once

#include <cstdint>
#include <span>

#include "formats/hdf5/hdf5.hpp"

namespace braggbench::hdf5 {

// Sets a file's access options to the library's own POSIX driver, but for the two calls below.
void allow_deferred_chunks(const Handle& access);

struct ReservedChunk {
  int descriptor;
  std::uint64_t offset_bytes;

  // On any thread, before the file is closed. Returns errno, or 0.
  [[nodiscard]] int fill(std::span<const std::uint8_t> chunk) const;
};

// Does all that H5Dwrite_chunk does, but for writing the bytes. `start` is the chunk's first
// element.
ReservedChunk reserve_chunk(const Handle& file, const Handle& dataset, const Shape& start,
                            std::span<const std::uint8_t> chunk);

// Does what H5Dread_chunk does, and returns its mask of the filters that were skipped. It lets go
// of the library's lock before it reads the bytes.
std::uint32_t read_chunk(const Handle& dataset, const Shape& start, std::span<std::byte> chunk,
                         std::unique_lock<LibraryMutex> lock);

}  // namespace braggbench::hdf5
