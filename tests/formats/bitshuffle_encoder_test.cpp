#include "formats/hdf5/bitshuffle_encoder.hpp"

#include <random>

#include <gmock/gmock.h>

#include "formats/hdf5/lz4_chunks.hpp"

namespace braggbench::test {
namespace {

TEST(BitshuffledChunk, DecodesToItsElementsAtAnyLengthAndDepth) {
  constexpr std::size_t kBlock = kBitshuffleBlockElements;
  for (const std::size_t count : {1UL, 7UL, 8UL, 9UL, 24UL, 250UL, kBlock, 2 * kBlock + 77}) {
    for (unsigned bits = 0; bits <= 32; ++bits) {
      std::mt19937_64 draws(count + bits);
      std::vector<std::uint32_t> elements(count);
      for (std::uint32_t& element : elements) element = draws() % (std::uint64_t{1} << bits);
      std::vector<std::uint8_t> chunk(100, 1);
      start_bitshuffled_chunk(count, chunk);
      append_bitshuffled(elements, chunk);

      std::vector<std::uint32_t> decoded(count, 12345);
      decode_lz4_chunk(Lz4Filter::bitshuffle, std::as_bytes(std::span(chunk)), 4,
                       std::as_writable_bytes(std::span(decoded)));
      ASSERT_EQ(decoded, elements) << count << " elements of " << bits << " bits";
    }
  }
}

}  // namespace
}  // namespace braggbench::test
