// The stand-in for Random123, whether or not the build uses it.
#include <array>
#include <cstdint>

#include <Random123/philox.h>
#include <gtest/gtest.h>

namespace {

using Words = std::array<std::uint32_t, 4>;

Words block_of(philox4x32_ctr_t counter, philox4x32_key_t key) {
  const philox4x32_ctr_t block = r123::Philox4x32()(counter, key);
  return {block[0], block[1], block[2], block[3]};
}

// The blocks are those of Random123 1.14.
TEST(StandIn, GivesTheBlocksOfRandom123) {
  EXPECT_EQ(block_of({}, {}), (Words{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
  EXPECT_EQ(block_of({{~0U, ~0U, ~0U, ~0U}}, {{~0U, ~0U}}),
            (Words{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}));
  EXPECT_EQ(
      block_of({{0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}}, {{0xA4093822, 0x299F31D0}}),
      (Words{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}));
}

}  // namespace
