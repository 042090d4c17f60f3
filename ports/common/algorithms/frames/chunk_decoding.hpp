// Decodes a chunk of bitshuffle and LZ4. Its blocks are independent, so a team takes each.
#pragma once

#include <cstdint>

#include "model/chunks.hpp"
#include "ports/common/algorithms/frames/frame_ring.hpp"
#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

// A block has a multiple of 8 elements. Those left over follow the last, as they are.
// A chunk's parcel starts with the offset in bytes of each block and of those elements, or with 0
// if there is no sound chunk. A block's offset is that of its length, which takes 4 bytes.
struct ChunkLayout {
  bb_chunks format;
  std::uint32_t pixel_count;

  [[nodiscard]] BB_INLINE std::uint32_t in_block() const {
    return format.block_bytes / format.element_bytes;
  }
  [[nodiscard]] BB_INLINE std::uint32_t in_all_blocks() const { return pixel_count / 8 * 8; }
  [[nodiscard]] BB_INLINE std::uint32_t blocks() const {
    return (in_all_blocks() + in_block() - 1) / in_block();
  }
};

// The host follows the lengths, so that no block can lie outside its parcel.
Parcels chunk_parcels(const bb_frames& frames);

// The last team takes the elements that are left over.
struct DecodeChunk : ChunkLayout {
  static constexpr int kScratchWords = bb_chunks::kMostBlockBytes / 8;
  const std::int32_t* parcel;
  const std::uint64_t* mask;
  std::int32_t* pixels;
  std::uint8_t* has_failed;

  [[nodiscard]] std::uint64_t count() const { return blocks() + 1; }

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t block) const {
    if (parcel[0] == 0 || !decode(team, static_cast<std::uint32_t>(block)))
      team.once([&] { *has_failed = 1; });
  }

 private:
  template <class Team>
  BB_STEP bool decode(Team& team, std::uint32_t block) const {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(parcel) + parcel[block];
    if (block == blocks()) {
      team.each(static_cast<int>(pixel_count % 8), [&](int n) {
        std::uint32_t bits = 0;
        for (std::uint32_t byte = 0; byte < format.element_bytes; ++byte)
          bits |= std::uint32_t{bytes[n * format.element_bytes + byte]} << 8 * byte;
        store(in_all_blocks() + n, bits);
      });
      return true;
    }
    const std::uint32_t first = block * in_block();
    const auto elements = static_cast<int>(smaller(in_block(), in_all_blocks() - first));
    auto* rows = reinterpret_cast<std::uint8_t*>(team.scratch());
    if (!expand(team, bytes + 4, parcel[block + 1] - parcel[block] - 4, rows,
                elements * static_cast<int>(format.element_bytes))) {
      return false;
    }
    if (format.element_bytes == 1) join_bits<8>(team, rows, first, elements);
    if (format.element_bytes == 2) join_bits<16>(team, rows, first, elements);
    if (format.element_bytes == 4) join_bits<32>(team, rows, first, elements);
    return true;
  }

  // LZ4 alternates literal bytes with repeats of earlier ones. All members follow the tokens, and
  // they share each copy. It refuses all that LZ4's own library does.
  template <class Team>
  BB_STEP static bool expand(Team& team, const std::uint8_t* from, int from_bytes, std::uint8_t* to,
                             int to_bytes) {
    int taken = 0;
    int made = 0;
    // A length of 15 goes on in further bytes, up to one that is not 255.
    const auto length_from = [&](int length) {
      for (int more = length == 15 ? 255 : 0; more == 255 && taken < from_bytes; length += more)
        more = from[taken++];
      return length;
    };
    while (taken < from_bytes) {
      const int token = from[taken++];
      const int literals = length_from(token >> 4);
      if (literals > from_bytes - taken || literals > to_bytes - made) return false;
      team.each(literals, [&](int n) { to[made + n] = from[taken + n]; });
      taken += literals;
      made += literals;
      // The format keeps repeats away from the end of a block.
      if (from_bytes - taken < 8 || to_bytes - made < 12)
        return taken == from_bytes && made == to_bytes;

      const int back = from[taken] | from[taken + 1] << 8;
      taken += 2;
      const int repeated = 4 + length_from(token & 15);
      if (back == 0 || back > made || repeated > to_bytes - made - 5) return false;
      team.each(repeated, [&](int n) {
        to[made + n] = to[made - back + (back == 1 ? 0 : n < back ? n : n % back)];
      });
      made += repeated;
    }
    return false;
  }

  // Row b holds bit b of each element.
  template <int kBits, class Team>
  BB_STEP void join_bits(Team& team, const std::uint8_t* rows, std::uint32_t first,
                         int elements) const {
    team.each(elements, [&](int n) {
      std::uint32_t bits = 0;
      for (int bit = 0; bit < kBits; ++bit)
        bits |= (rows[bit * (elements >> 3) + (n >> 3)] >> (n & 7) & 1U) << bit;
      store(first + n, bits);
    });
  }

  BB_STEP void store(std::uint32_t element, std::uint32_t bits) const {
    const std::uint32_t sign = format.is_unsigned ? 0 : 1U << (8 * format.element_bytes - 1);
    const auto value = static_cast<std::int32_t>((bits ^ sign) - sign);
    bool is_masked = (mask[element / 64] >> element % 64 & 1U) != 0;
    for (const std::int32_t mark : format.marks) is_masked |= value == mark;
    pixels[element] = is_masked                         ? BB_MASKED_PIXEL
                      : format.is_unsigned && value < 0 ? INT32_MAX
                                                        : value;
  }
};

}  // namespace braggbench::ports
