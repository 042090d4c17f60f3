// A GPU's decoding of chunks, on the host.
#include <cstring>
#include <random>

#include <gmock/gmock.h>
#include <lz4.h>

#include "experiment/dials/shadows/series_shadows.hpp"
#include "formats/hdf5/lz4_chunks.hpp"
#include "model/frames.hpp"
#include "ports/common/algorithms/frames/chunk_stream.hpp"
#include "ports/common/cpu/host_device.hpp"
#include "ports/common/cpu/intrinsics.hpp"
#include "support/errors.hpp"

namespace braggbench::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

void append_big_endian(Bytes& bytes, std::uint64_t number, int count) {
  while (count-- > 0) bytes.push_back(number >> 8 * count);
}

// Bit by bit, as the format is defined.
Bytes chunk_of(const std::vector<std::uint32_t>& values, const bb_chunks& format) {
  Bytes chunk;
  append_big_endian(chunk, values.size() * format.element_bytes, 8);
  append_big_endian(chunk, format.block_bytes, 4);
  std::span rest(values);
  while (rest.size() >= 8) {
    const std::size_t count =
        std::min<std::size_t>(format.block_bytes / format.element_bytes, rest.size() / 8 * 8);
    std::string rows(count * format.element_bytes, 0);
    for (std::size_t bit = 0; bit < 8 * rows.size(); ++bit)
      rows[bit / 8] =
          static_cast<char>(rows[bit / 8] | (rest[bit % count] >> bit / count & 1U) << bit % 8);
    std::string packed(2 * rows.size() + 16, 0);
    packed.resize(LZ4_compress_default(rows.data(), packed.data(), static_cast<int>(rows.size()),
                                       static_cast<int>(packed.size())));
    append_big_endian(chunk, packed.size(), 4);
    chunk.insert(chunk.end(), packed.begin(), packed.end());
    rest = rest.subspan(count);
  }
  for (const std::uint32_t value : rest) {
    for (std::uint32_t byte = 0; byte < format.element_bytes; ++byte)
      chunk.push_back(value >> 8 * byte);
  }
  return chunk;
}

// Its memory has exactly the size that is sent, so a sanitizer sees any read beyond.
struct Device {
  struct FrameStream {
    FrameStream(bb_context& /*context*/, ports::Parcels given, std::uint32_t /*batch_frames*/)
        : parcels(std::move(given)) {}

    template <class Visit>
    void for_each_batch(const Visit& visit) const {
      std::vector<std::int32_t> room(parcels.most_words);
      const std::vector sent(room.data(), room.data() + parcels.fill(0, room.data()));
      visit(0, sent.data());
    }

    ports::Parcels parcels;
  };

  explicit Device(bb_context& /*context*/) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    for (std::uint64_t number = 0; number < count; ++number) step(number);
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    for (std::uint64_t number = 0; number < count; ++number)
      ports::Alone<ports::Cpu, Step>{step}(number);
  }
};

constexpr std::int32_t kFromHost = -77;
constexpr std::size_t kMaskedElement = 3;
constexpr std::int32_t kMark = 100;

std::vector<std::int32_t> decoded(const Bytes& chunk, bb_chunks format, std::uint32_t pixel_count) {
  std::ranges::fill(format.marks, kMark);
  auto mask = std::make_shared<std::vector<std::uint64_t>>((pixel_count + 63) / 64);
  mask->front() = 1U << kMaskedElement;
  bb_frame_panel panel{};
  panel.fast_count = pixel_count;
  panel.slow_count = 1;
  const Frames frames{
      .layout = {{panel}},
      .reader = [](std::uint32_t,
                   std::span<std::int32_t> pixels) { std::ranges::fill(pixels, kFromHost); },
      .chunks = {{format, mask, [&](std::uint32_t, std::span<std::uint8_t> room) -> std::size_t {
                    return chunk.size() > room.size()
                               ? 0
                               : std::ranges::copy(chunk, room.begin()).out - room.begin();
                  }}}};
  const auto view = frames.view();
  ports::HostContext context;
  std::vector<std::int32_t> pixels;
  ports::ChunkStream<Device>(context, view, 1)
      .for_each_batch([&](std::uint32_t, const std::int32_t* found) {
        pixels.assign(found, found + pixel_count);
      });
  return pixels;
}

std::vector<std::int32_t> expected_of(const std::vector<std::uint32_t>& values,
                                      const bb_chunks& format) {
  std::vector<std::int32_t> pixels;
  const std::int64_t range = std::int64_t{1} << 8 * format.element_bytes;
  for (const std::uint32_t bits : values) {
    std::int64_t value = bits % range;
    if (!format.is_unsigned && 2 * value >= range) value -= range;
    const bool is_masked = value == kMark || pixels.size() == kMaskedElement;
    pixels.push_back(is_masked ? BB_MASKED_PIXEL : std::min<std::int64_t>(value, INT32_MAX));
  }
  return pixels;
}

// Stretches of noise, of counts, of a gap, and of a short pattern.
std::vector<std::uint32_t> mixed_values(std::size_t count) {
  std::mt19937 draws(count);
  std::vector<std::uint32_t> values;
  for (std::uint32_t n = 0; n < count; ++n) {
    const std::array<std::uint64_t, 4> kinds{draws(), draws() % 7, UINT32_MAX, kMark + n % 24};
    values.push_back(kinds.at(n / 700 % kinds.size()));
  }
  return values;
}

bb_chunks format_of(std::uint32_t element_bytes, std::uint32_t block_bytes, bool is_unsigned) {
  return {element_bytes, block_bytes, is_unsigned, {}, nullptr, nullptr, nullptr, nullptr};
}

TEST(ChunkDecoding, GivesThePixelsOfEveryTypeAndSize) {
  for (const std::uint32_t element_bytes : {1, 2, 4}) {
    for (const bb_chunks& format :
         {format_of(element_bytes, 8192, true), format_of(element_bytes, 2048, false)}) {
      for (const std::uint32_t count : {5, 8, 2048, 8199, 20'003}) {
        const std::vector<std::uint32_t> values = mixed_values(count);
        EXPECT_EQ(decoded(chunk_of(values, format), format, count), expected_of(values, format))
            << element_bytes << " bytes, " << count << " pixels";
      }
    }
  }
}

TEST(ChunkDecoding, LeavesToTheHostAllDamageThatTheHostRefuses) {
  constexpr std::uint32_t kCount = 3003;
  const bb_chunks format = format_of(4, 4096, true);
  const Bytes sound = chunk_of(mixed_values(kCount), format);
  int refused = 0;
  int accepted = 0;
  for (std::size_t place = 0; place < sound.size(); ++place) {
    Bytes chunk = sound;
    chunk[place] ^= 1U << place % 8;
    if (place % 16 == 15) chunk.resize(place);
    const std::vector<std::int32_t> pixels = decoded(chunk, format, kCount);
    if (pixels == std::vector(kCount, kFromHost)) {
      ++refused;
      continue;
    }
    ++accepted;
    std::vector<std::uint32_t> values(kCount);
    ASSERT_NO_THROW(decode_lz4_chunk(Lz4Filter::bitshuffle, std::as_bytes(std::span(chunk)), 4,
                                     std::as_writable_bytes(std::span(values))))
        << place;
    ASSERT_EQ(pixels, expected_of(values, format)) << place;
  }
  EXPECT_GT(refused, 100);
  EXPECT_GT(accepted, 100);
}

TEST(ChunkDecoding, BinsAsTheHostDoes) {
  bb_frame_panel panel{};
  panel.fast_count = 67;
  panel.slow_count = 45;
  panel.most_trusted = 1 << 30;
  const std::vector<std::int32_t> pixels =
      expected_of(mixed_values(67 * 45), format_of(4, 8192, false));
  std::vector<std::int32_t> bins(std::size_t{16} * 11);
  const ports::BinPixels step{panel, pixels.data(), bins.data()};
  ASSERT_EQ(step.count(), bins.size());
  for (std::size_t bin = 0; bin < bins.size(); ++bin) step(bin);
  EXPECT_EQ(bins, shadows::in_bins({&panel, 1}, pixels));
  EXPECT_THAT(
      bins, testing::AllOf(testing::Contains(BB_MASKED_PIXEL), testing::Contains(testing::Gt(0))));
}

}  // namespace
}  // namespace braggbench::test
