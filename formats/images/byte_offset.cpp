#include "formats/images/byte_offset.hpp"

#include <cstring>
#include <limits>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kRun = sizeof(std::uint64_t);

// Whether the next kRun bytes are as many differences: none of them is 0x80.
bool starts_with_run(std::string_view stream) {
  if (stream.size() < kRun) return false;
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  constexpr std::uint64_t kTops = 0x80 * kOnes;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, stream.data(), kRun);
  return (((bytes ^ kTops) - kOnes) & bytes & kTops) == 0;
}

template <class Integer, class... Wider>
std::uint32_t take_difference(std::string_view& stream) {
  Integer difference = 0;
  if (stream.size() < sizeof difference) {
    reject("it is corrupt: its byte offsets end before the last pixel");
  }
  std::memcpy(&difference, stream.data(), sizeof difference);
  stream.remove_prefix(sizeof difference);
  if constexpr (sizeof...(Wider) > 0) {
    if (difference == std::numeric_limits<Integer>::min()) return take_difference<Wider...>(stream);
  }
  return static_cast<std::uint32_t>(difference);
}

}  // namespace

void decode_byte_offsets(std::string_view stream, std::span<std::int32_t> pixels) {
  std::uint32_t value = 0;
  for (std::size_t next = 0; next < pixels.size();) {
    if (pixels.size() - next >= kRun && starts_with_run(stream)) {
      for (std::size_t n = 0; n < kRun; ++n) {
        value += static_cast<std::uint32_t>(static_cast<std::int8_t>(stream[n]));
        pixels[next++] = static_cast<std::int32_t>(value);
      }
      stream.remove_prefix(kRun);
    } else {
      value += take_difference<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(stream);
      pixels[next++] = static_cast<std::int32_t>(value);
    }
  }
  if (!stream.empty()) {
    reject("it is corrupt: {} bytes of its byte offsets follow the last pixel", stream.size());
  }
}

}  // namespace braggbench
