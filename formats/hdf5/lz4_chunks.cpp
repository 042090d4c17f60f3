#include "formats/hdf5/lz4_chunks.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include <lz4.h>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

using Bytes = std::span<const std::byte>;

Bytes take(Bytes& rest, std::size_t count) {
  if (count > rest.size()) reject("a chunk ends early");
  const Bytes taken = rest.first(count);
  rest = rest.subspan(count);
  return taken;
}

std::uint64_t take_big_endian(Bytes& rest, std::size_t count) {
  std::uint64_t number = 0;
  for (const std::byte digit : take(rest, count)) {
    number = number << 8U | std::to_integer<std::uint64_t>(digit);
  }
  return number;
}

void decompress(Bytes block, std::span<std::byte> raw) {
  if (std::max(block.size(), raw.size()) > LZ4_MAX_INPUT_SIZE ||
      LZ4_decompress_safe(reinterpret_cast<const char*>(block.data()),
                          reinterpret_cast<char*>(raw.data()), static_cast<int>(block.size()),
                          static_cast<int>(raw.size())) != std::ssize(raw)) {
    reject("an LZ4 block does not decompress");
  }
}

// In eight rows of bytes, each column is a square of 8 x 8 bits. This is one of three steps that
// transpose them all: it swaps the smaller squares of side kSide that lie off the diagonal.
template <unsigned kSide>
void swap_squares(std::byte* rows, std::size_t columns, std::byte low_bits) {
  for (unsigned row = 0; row < 8; ++row) {
    if ((row & kSide) != 0) continue;
    std::byte* upper = rows + row * columns;
    std::byte* lower = upper + kSide * columns;
    for (std::size_t n = 0; n < columns; ++n) {
      const std::byte differing = ((upper[n] >> kSide) ^ lower[n]) & low_bits;
      upper[n] ^= differing << kSide;
      lower[n] ^= differing;
    }
  }
}

template <std::size_t kRows>
void transpose_bytes(const std::byte* __restrict rows, std::size_t columns,
                     std::byte* __restrict result) {
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < kRows; ++row) {
      result[column * kRows + row] = rows[row * columns + column];
    }
  }
}

// Eight rows, one for each bit, become one byte of each of `count` elements.
void join_bits(std::byte* bit_rows, std::size_t count, std::byte* bytes) {
  // The higher bytes of most counts are 0.
  if (bit_rows[0] == std::byte{0} && std::memcmp(bit_rows, bit_rows + 1, count - 1) == 0) {
    std::memset(bytes, 0, count);
    return;
  }
  swap_squares<1>(bit_rows, count / 8, std::byte{0x55});
  swap_squares<2>(bit_rows, count / 8, std::byte{0x33});
  swap_squares<4>(bit_rows, count / 8, std::byte{0x0f});
  transpose_bytes<8>(bit_rows, count / 8, bytes);
}

// A block holds a multiple of 8 elements, and those left over follow as they are. Each element is
// written as kWrittenBytes, of which any further ones are 0.
template <std::size_t kElementBytes, std::size_t kWrittenBytes = kElementBytes>
void decode_shuffled(Bytes& rest, std::size_t block_bytes, std::span<std::byte> written) {
  if (block_bytes % (8 * kElementBytes) != 0)
    reject("a block does not hold a multiple of 8 elements");
  const std::size_t most = std::min(block_bytes / kElementBytes, written.size() / kWrittenBytes);
  std::vector<std::byte> bit_rows(most * kElementBytes);
  std::vector<std::byte> byte_rows(most * kWrittenBytes);
  while (written.size() >= 8 * kWrittenBytes) {
    const std::size_t count = std::min(most, written.size() / kWrittenBytes) / 8 * 8;
    const std::size_t length = take_big_endian(rest, 4);
    decompress(take(rest, length), std::span(bit_rows).first(count * kElementBytes));
    if (count < most) std::ranges::fill(byte_rows, std::byte{0});
    for (std::size_t n = 0; n < kElementBytes; ++n) {
      join_bits(&bit_rows[n * count], count, &byte_rows[n * count]);
    }
    transpose_bytes<kWrittenBytes>(byte_rows.data(), count, written.data());
    written = written.subspan(count * kWrittenBytes);
  }
  std::ranges::fill(written, std::byte{0});
  for (std::size_t start = 0; start < written.size(); start += kWrittenBytes)
    std::ranges::copy(take(rest, kElementBytes), &written[start]);
}

// A block that would not shrink is stored as it is.
void decode_plain(Bytes& rest, std::size_t block_bytes, std::span<std::byte> elements) {
  while (!elements.empty()) {
    const std::span<std::byte> raw = elements.first(std::min(block_bytes, elements.size()));
    const std::size_t length = take_big_endian(rest, 4);
    const Bytes block = take(rest, length);
    if (block.size() == raw.size()) {
      std::copy(block.begin(), block.end(), raw.begin());
    } else {
      decompress(block, raw);
    }
    elements = elements.subspan(raw.size());
  }
}

// Returns the size of a block.
std::size_t take_header(Bytes& chunk, std::size_t decoded_bytes) {
  const std::uint64_t stated_bytes = take_big_endian(chunk, 8);
  const std::size_t block_bytes = take_big_endian(chunk, 4);
  if (stated_bytes != decoded_bytes) {
    reject("a chunk claims {} bytes in place of {}", stated_bytes, decoded_bytes);
  }
  if (block_bytes == 0) reject("a chunk has a block size of 0");
  return block_bytes;
}

}  // namespace

std::size_t lz4_block_bytes(Bytes chunk, std::size_t decoded_bytes) {
  return take_header(chunk, decoded_bytes);
}

void decode_and_widen_lz4_chunk(Lz4Filter filter, Bytes chunk, std::span<std::int32_t> values) {
  const std::size_t block_bytes = take_header(chunk, 2 * values.size());
  if (filter == Lz4Filter::bitshuffle)
    return decode_shuffled<2, 4>(chunk, block_bytes, std::as_writable_bytes(values));
  std::vector<std::uint16_t> narrow(values.size());
  decode_plain(chunk, block_bytes, std::as_writable_bytes(std::span(narrow)));
  std::ranges::copy(narrow, values.begin());
}

void decode_lz4_chunk(Lz4Filter filter, Bytes chunk, std::size_t element_bytes,
                      std::span<std::byte> elements) {
  const std::size_t block_bytes = take_header(chunk, elements.size());
  if (filter == Lz4Filter::plain) return decode_plain(chunk, block_bytes, elements);
  switch (element_bytes) {
    case 1: return decode_shuffled<1>(chunk, block_bytes, elements);
    case 2: return decode_shuffled<2>(chunk, block_bytes, elements);
    case 4: return decode_shuffled<4>(chunk, block_bytes, elements);
    default: return decode_shuffled<8>(chunk, block_bytes, elements);
  }
}

}  // namespace braggbench
