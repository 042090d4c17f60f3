#include "formats/hdf5/bitshuffle_encoder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <lz4.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace braggbench {
namespace {

using Block = std::span<const std::uint32_t>;

constexpr int kBlockBytes = kBitshuffleBlockElements * sizeof(std::uint32_t);

void put_big_endian(std::uint64_t number, std::span<std::uint8_t> digits) {
  for (std::size_t n = digits.size(); n-- > 0; number >>= 8U) digits[n] = number & 255U;
}

// The high bits of counts are mostly 0 throughout a block, which spares their transposition.
[[gnu::always_inline]] inline unsigned bits_in_use(Block block) {
  std::uint32_t used = 0;
  for (const std::uint32_t element : block) used |= element;
  return std::bit_width(used);
}

// Row n of a shuffled block holds bit n of each element, eight to a byte. These two write the rows
// of the bits in use, and return their number.

unsigned split_bits(Block block, std::uint8_t* rows) {
  const unsigned bits = bits_in_use(block);
  const std::size_t columns = block.size() / 8;
  for (unsigned shift = 0; shift < bits; shift += 8) {
    for (std::size_t column = 0; column < columns; ++column) {
      std::uint64_t bytes = 0;
      for (unsigned n = 0; n < 8; ++n)
        bytes |= std::uint64_t{block[8 * column + n] >> shift & 255U} << 8 * n;
      // The product gathers the lowest bits of eight bytes in its top byte.
      for (unsigned bit = 0; bit < 8; ++bit) {
        rows[(shift + bit) * columns + column] =
            (bytes >> bit & 0x0101010101010101U) * 0x0102040810204080U >> 56U;
      }
    }
  }
  return bits;
}

#ifdef __x86_64__
// For a whole block. One instruction gathers the top bits of 32 bytes.
[[gnu::target("avx2")]] unsigned split_bits_with_avx2(Block block, std::uint8_t* rows) {
  const unsigned bits = bits_in_use(block);
  constexpr std::size_t kVectors = kBitshuffleBlockElements / 32;
  __m256i bytes[kVectors];
  for (unsigned shift = 0; shift < bits; shift += 8) {
    for (std::size_t vector = 0; vector < kVectors; ++vector) {
      __m256i parts[4];
      for (std::size_t n = 0; n < 4; ++n) {
        const auto* eight = reinterpret_cast<const __m256i*>(&block[32 * vector + 8 * n]);
        parts[n] = _mm256_and_si256(_mm256_srlv_epi32(_mm256_loadu_si256(eight),
                                                      _mm256_set1_epi32(static_cast<int>(shift))),
                                    _mm256_set1_epi32(255));
      }
      bytes[vector] =
          _mm256_permutevar8x32_epi32(_mm256_packus_epi16(_mm256_packus_epi32(parts[0], parts[1]),
                                                          _mm256_packus_epi32(parts[2], parts[3])),
                                      _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    }
    for (unsigned bit = shift; bit < std::min(shift + 8, bits); ++bit) {
      const __m256i to_top = _mm256_set1_epi32(static_cast<int>(7 - bit % 8));
      for (const __m256i& vector : bytes) {
        const int gathered = _mm256_movemask_epi8(_mm256_sllv_epi32(vector, to_top));
        std::memcpy(rows, &gathered, sizeof gathered);
        rows += sizeof gathered;
      }
    }
  }
  return bits;
}
#endif

// Returns the bytes of the rows in use.
std::size_t shuffle(Block block, std::uint8_t* rows) {
  auto* split = split_bits;
#ifdef __x86_64__
  if (block.size() == kBitshuffleBlockElements && __builtin_cpu_supports("avx2"))
    split = split_bits_with_avx2;
#endif
  return split(block, rows) * block.size() / 8;
}

// LZ4 ends with at least this many literals.
constexpr std::size_t kLastLiterals = 5;
constexpr std::size_t kLeastZerosAppended = 4 + 19 + kLastLiterals;

// Extends an LZ4 block that ends in a zero, which spares the library a search through blank rows.
// Its last token has a match length of 0, which stands for 4 once an offset follows.
void append_zeros(std::size_t count, std::vector<std::uint8_t>& chunk) {
  const std::size_t excess = count - kLeastZerosAppended;
  chunk.insert(chunk.end(), {1, 0, 0x0f, 1, 0});  // an offset of 1, and a match of 19 or more
  chunk.insert(chunk.end(), excess / 255, 255);
  chunk.insert(chunk.end(), {static_cast<std::uint8_t>(excess % 255), kLastLiterals << 4U});
  chunk.insert(chunk.end(), kLastLiterals, 0);
}

void append_block(Block block, std::vector<std::uint8_t>& chunk) {
  constexpr int kAcceleration = 32;  // noise holds few matches that are worth a search
  std::array<std::uint8_t, kBlockBytes> rows;
  std::array<char, LZ4_COMPRESSBOUND(kBlockBytes)> packed;
  const std::size_t used = shuffle(block, rows.data());
  const std::size_t given =
      used + kLeastZerosAppended < block.size_bytes() ? used + 1 : block.size_bytes();
  std::fill(rows.data() + used, rows.data() + given, 0);
  const int length = LZ4_compress_fast(reinterpret_cast<const char*>(rows.data()), packed.data(),
                                       static_cast<int>(given), packed.size(), kAcceleration);
  const std::size_t start = chunk.size();
  chunk.resize(start + 4);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(packed.data());
  chunk.insert(chunk.end(), bytes, bytes + length);
  if (given < block.size_bytes()) append_zeros(block.size_bytes() - given, chunk);
  put_big_endian(chunk.size() - start - 4, std::span(chunk).subspan(start, 4));
}

}  // namespace

void start_bitshuffled_chunk(std::size_t element_count, std::vector<std::uint8_t>& chunk) {
  chunk.resize(12);
  put_big_endian(element_count * sizeof(std::uint32_t), std::span(chunk).first(8));
  put_big_endian(kBlockBytes, std::span(chunk).last(4));
}

// A block holds a multiple of 8 elements, and those left over follow as they are.
void append_bitshuffled(std::span<const std::uint32_t> elements, std::vector<std::uint8_t>& chunk) {
  while (elements.size() >= 8) {
    const Block block = elements.first(std::min(kBitshuffleBlockElements, elements.size() / 8 * 8));
    append_block(block, chunk);
    elements = elements.subspan(block.size());
  }
  const auto* rest = reinterpret_cast<const std::uint8_t*>(elements.data());
  chunk.insert(chunk.end(), rest, rest + elements.size_bytes());
}

}  // namespace braggbench
