// Streamed frames as an EIGER's file stores them: for each an HDF5 chunk of bitshuffle and LZ4.
// A GPU decodes them itself, to the pixels that `read_frame` would give.
#pragma once

#include <cstdint>

#include "model/frames.h"

struct bb_chunks {
  static constexpr std::uint32_t kMostBlockBytes = 8192;
  static constexpr int kMarks = 4;
  static constexpr std::uint32_t kBinSide = 4;

  std::uint32_t element_bytes;  // 1, 2 or 4, little-endian
  std::uint32_t block_bytes;    // before compression; a multiple of 8 elements
  bool is_unsigned;             // then a value above INT32_MAX becomes that, unless it is a mark
  std::int32_t marks[kMarks];   // the values of bad pixels; some may be repeated
  const std::uint64_t* mask;    // bit n % 64 of word n / 64 is set if element n is masked
  // As `read_frame`, but it returns the chunk's size. That is 0 if the frame has no such chunk or
  // one larger than the room, or cannot be read. Only `read_frame` then has the frame or its error.
  std::uint64_t (*read)(void* reader, std::uint32_t frame, std::uint8_t* room,
                        std::uint64_t room_bytes);
  void* reader;
  // If not null, a port that decodes the chunks writes the first frame here, in bins of 4 x 4
  // pixels. The panels follow one another, without their last rows and columns if those fill no
  // bin. A bin is masked if a pixel is not valid, or its sum is INT32_MAX or more.
  std::int32_t* bins;
};
