#include "ports/common/algorithms/frames/chunk_decoding.hpp"

#include <algorithm>

namespace braggbench::ports {
namespace {

constexpr std::size_t kHeaderBytes = 12;  // the decoded size in 8, and a block's in 4

std::uint64_t big_endian(const std::uint8_t* bytes, int count) {
  std::uint64_t number = 0;
  for (int n = 0; n < count; ++n) number = number << 8U | bytes[n];
  return number;
}

// Returns the bytes of the parcel that are needed, or 0 if the chunk in [start, end) is not sound.
std::size_t list_blocks(const ChunkLayout& layout, std::int32_t* parcel, std::size_t start,
                        std::size_t end) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(parcel);
  const bb_chunks& format = layout.format;
  std::size_t next = start + kHeaderBytes;
  if (next > end ||
      big_endian(bytes + start, 8) != std::uint64_t{layout.pixel_count} * format.element_bytes ||
      big_endian(bytes + start + 8, 4) != format.block_bytes) {
    return 0;
  }
  for (std::uint32_t block = 0; block < layout.blocks(); ++block) {
    if (next + 4 > end) return 0;
    const std::uint64_t length = big_endian(bytes + next, 4);
    if (length > std::uint64_t{2} * bb_chunks::kMostBlockBytes) return 0;
    parcel[block] = static_cast<std::int32_t>(next);
    next += 4 + length;
  }
  parcel[layout.blocks()] = static_cast<std::int32_t>(next);
  next += std::size_t{layout.pixel_count % 8} * format.element_bytes;
  return next > end ? 0 : next;
}

}  // namespace

Parcels chunk_parcels(const bb_frames& frames) {
  const ChunkLayout layout{*frames.chunks, static_cast<std::uint32_t>(frames.pixel_count)};
  const std::size_t start = (std::size_t{layout.blocks()} + 1) * 4;
  // Noise grows by less than a sixteenth. An offset must fit 31 bits.
  const std::size_t room_bytes = std::min<std::size_t>(
      frames.pixel_count * layout.format.element_bytes * 17 / 16 + 64, 1U << 30U);
  const auto fill = [=](std::uint32_t frame, std::int32_t* parcel) -> std::size_t {
    const std::size_t size_bytes = layout.format.read(
        layout.format.reader, frame, reinterpret_cast<std::uint8_t*>(parcel) + start, room_bytes);
    const std::size_t needed_bytes = list_blocks(layout, parcel, start, start + size_bytes);
    if (needed_bytes == 0) parcel[0] = 0;
    return needed_bytes / 4 + 1;
  };
  return {frames.frame_count, (start + room_bytes) / 4 + 1, fill};
}

}  // namespace braggbench::ports
