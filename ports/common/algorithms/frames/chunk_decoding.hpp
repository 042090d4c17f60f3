// Decodes a chunk of bitshuffle and LZ4. Its blocks are independent, so a team takes each.
#pragma once

#include <cstdint>

#include "model/chunks.hpp"
#include "ports/common/algorithms/frames/frame_ring.hpp"
#include "ports/common/arithmetic/lanes.hpp"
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
        const std::uint32_t element = in_all_blocks() + n;
        pixels[element] = pixel_of(bits, (mask[element / 64] >> element % 64 & 1U) != 0);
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
    if (format.element_bytes == 1) join_bits<1>(team, rows, first, elements);
    if (format.element_bytes == 2) join_bits<2>(team, rows, first, elements);
    if (format.element_bytes == 4) join_bits<4>(team, rows, first, elements);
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
      if (back == 1) {
        team.each(repeated, [&, byte = to[made - 1]](int n) { to[made + n] = byte; });
      } else {
        team.each(repeated,
                  [&](int n) { to[made + n] = to[made - back + (n < back ? n : n % back)]; });
      }
      made += repeated;
    }
    return false;
  }

  // Row b holds bit b of each element. A member takes a byte of each row, and so eight elements.
  template <int kBytes, class Team>
  BB_STEP void join_bits(Team& team, const std::uint8_t* rows, std::uint32_t first,
                         int elements) const {
    using Eight = UnrolledLanes<8>;
    struct alignas(16) EightPixels {
      PerLane<Eight, std::int32_t> values;
    };
    const int columns = elements / 8;
    team.each(columns, [&](int column) {
      const std::uint32_t start = first + 8 * column;
      const auto masked = static_cast<std::uint32_t>(mask[start / 64] >> start % 64);
      PerLane<Eight, std::uint32_t> bits{};
      UnrolledLanes<kBytes>::each([&](int byte) {
        std::uint64_t square = 0;
        Eight::each([&](int row) {
          square |= std::uint64_t{rows[(8 * byte + row) * columns + column]} << 8 * row;
        });
        square = transposed_bits(square);
        Eight::each([&](int n) {
          bits[n] |= static_cast<std::uint32_t>(square >> 8 * n & 255U) << 8 * byte;
        });
      });
      EightPixels eight{};
      Eight::each([&](int n) { eight.values[n] = pixel_of(bits[n], (masked >> n & 1U) != 0); });
      if (reinterpret_cast<std::uintptr_t>(pixels) % alignof(EightPixels) == 0) {
        *reinterpret_cast<EightPixels*>(pixels + start) = eight;
      } else {
        Eight::each([&](int n) { pixels[start + n] = eight.values[n]; });
      }
    });
  }

  // Of 8 x 8 bits. Each step swaps the squares of one size that lie off the diagonal.
  BB_STEP static std::uint64_t transposed_bits(std::uint64_t square) {
    const auto swap = [&](int distance, std::uint64_t lower) {
      const std::uint64_t differing = (square ^ square >> distance) & lower;
      square ^= differing ^ differing << distance;
    };
    swap(7, 0x00aa00aa00aa00aa);
    swap(14, 0x0000cccc0000cccc);
    swap(28, 0x00000000f0f0f0f0);
    return square;
  }

  [[nodiscard]] BB_STEP std::int32_t pixel_of(std::uint32_t bits, bool is_masked) const {
    const std::uint32_t sign = format.is_unsigned ? 0 : 1U << (8 * format.element_bytes - 1);
    const auto value = static_cast<std::int32_t>((bits ^ sign) - sign);
    for (const std::int32_t mark : format.marks) is_masked |= value == mark;
    return is_masked ? BB_MASKED_PIXEL : format.is_unsigned && value < 0 ? INT32_MAX : value;
  }
};

// A thread for each bin of a panel.
struct BinPixels {
  static constexpr std::uint32_t kSide = bb_chunks::kBinSide;
  bb_frame_panel panel;
  const std::int32_t* pixels;
  std::int32_t* bins;

  [[nodiscard]] BB_INLINE std::uint32_t columns() const { return panel.fast_count / kSide; }
  [[nodiscard]] std::uint64_t count() const {
    return std::uint64_t{columns()} * (panel.slow_count / kSide);
  }

  BB_STEP void operator()(std::uint64_t number) const {
    const auto bin = static_cast<std::uint32_t>(number);
    const std::int32_t* corner =
        pixels + panel.first_pixel +
        std::uint64_t{kSide} * (bin / columns() * panel.fast_count + bin % columns());
    std::int64_t sum = 0;
    bool is_valid = true;
    for (std::uint32_t n = 0; n < kSide * kSide; ++n) {
      const std::int32_t value = corner[n / kSide * panel.fast_count + n % kSide];
      is_valid &= value >= panel.least_trusted && value <= panel.most_trusted;
      sum += value;
    }
    bins[bin] = is_valid && sum < INT32_MAX ? static_cast<std::int32_t>(sum) : BB_MASKED_PIXEL;
  }
};

}  // namespace braggbench::ports
