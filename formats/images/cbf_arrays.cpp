#include "formats/images/cbf_arrays.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>

#include "formats/images/byte_offset.hpp"
#include "formats/images/cbflib.hpp"
#include "formats/images/frame_source.hpp"
#include "formats/text/text_table.hpp"
#include "support/input_error.hpp"

namespace braggbench::cbf {
namespace {

constexpr std::string_view kClosing = "--CIF-BINARY-FORMAT-SECTION----";
constexpr std::string_view kStartOfData = "\x0c\x1a\x04\xd5";
constexpr std::size_t kNowhere = std::string_view::npos;

std::uint64_t count_in(std::string_view header, std::string_view key,
                       std::optional<std::uint64_t> fallback = {}) {
  const std::string_view word = value_after(header, fmt::format("{}:", key));
  if (word.empty() && fallback) return *fallback;
  const double number = parse_number(word).value_or(-1);
  if (!(number >= 0 && number < 0x1p53) || number != std::floor(number)) {
    reject("its header needs a whole number for {}", key);
  }
  return static_cast<std::uint64_t>(number);
}

Compression compression_in(std::string_view header) {
  const std::string_view name = value_after(header, "conversions");
  if (name == "x-CBF_BYTE_OFFSET") return Compression::byte_offset;
  if (name == "x-CBF_PACKED") return Compression::packed;
  if (name == "x-CBF_PACKED_V2") return Compression::packed_v2;
  if (name.empty() || name == "x-CBF_NONE") return Compression::none;
  reject("its compression is {}, but only byte-offset and packed data are read", name);
}

void read_encoding(std::string_view header, Array& array) {
  array.compression = compression_in(header);
  array.is_flat = header.find("flat") != kNowhere;
  array.has_uncorrelated_sections = header.find("uncorrelated_sections") != kNowhere;
  if (value_after(header, "X-Binary-Element-Byte-Order:") == "BIG_ENDIAN") {
    reject("its data are BIG_ENDIAN, and only LITTLE_ENDIAN is read");
  }
  const std::string_view type = value_after(header, "X-Binary-Element-Type:");
  array.is_unsigned = type.starts_with("un");
  array.is_real = type == "signed 32-bit real IEEE" || type == "signed 64-bit real IEEE";
  if (array.is_real) {
    if (array.compression == Compression::byte_offset) reject("byte offsets cannot hold its reals");
    array.element_bits = type.starts_with("signed 32") ? 32 : 64;
    return;
  }
  for (const int bits : {8, 16, 32}) {
    array.element_bits = bits;
    if (type == fmt::format("{}signed {}-bit integer", array.is_unsigned ? "un" : "", bits)) return;
  }
  reject("X-Binary-Element-Type is \"{}\", but only integers of up to 32 bits and reals are read",
         type);
}

void read_extent(std::string_view header, Array& array) {
  array.extent = {std::max<std::uint64_t>(count_in(header, "X-Binary-Size-Third-Dimension", 1), 1),
                  count_in(header, "X-Binary-Size-Second-Dimension"),
                  count_in(header, "X-Binary-Size-Fastest-Dimension")};
  const std::uint64_t pixels = checked_shape(array.extent).pixel_count();
  const std::uint64_t stated = count_in(header, "X-Binary-Number-of-Elements", pixels);
  if (stated != pixels) {
    reject("X-Binary-Number-of-Elements is {}, but its dimensions make {}", stated, pixels);
  }
  const std::size_t bytes = array.data.size();
  if (array.compression == Compression::none && bytes != pixels * array.element_bits / 8) {
    reject("X-Binary-Size is {}, which is not that of {} uncompressed pixels", bytes, pixels);
  }
  // At best, packing spends 6 bits on a run of 128 pixels.
  const std::uint64_t most_in_byte = array.compression == Compression::byte_offset ? 1 : 171;
  if (pixels > most_in_byte * bytes) {
    reject("X-Binary-Size is {}, too few bytes for {} pixels", bytes, pixels);
  }
}

// `rest` starts with a MIME header, and is left with what follows the data.
Array take_array(std::string_view& rest) {
  const std::size_t header_bytes = rest.find(kStartOfData);
  if (header_bytes == kNowhere) reject("it is cut short or damaged: no data follow its header");
  const std::string_view header = rest.substr(0, header_bytes);
  rest.remove_prefix(header_bytes + kStartOfData.size());
  const std::uint64_t bytes = count_in(header, "X-Binary-Size");
  if (bytes > rest.size()) {
    reject("it is cut short: X-Binary-Size is {}, but {} bytes follow", bytes, rest.size());
  }
  Array array{rest.substr(0, bytes)};
  rest.remove_prefix(bytes);
  read_encoding(header, array);
  read_extent(header, array);
  // A changed byte would otherwise shift every later pixel, unnoticed.
  const std::string_view digest = value_after(header, "Content-MD5:");
  if (!digest.empty() && digest != digest_of(array.data)) {
    reject("it is corrupt: its data do not match its Content-MD5");
  }
  return array;
}

// The running sum of a narrow type may have wrapped round.
template <class Narrow>
void wrap_to(std::span<std::int32_t> pixels) {
  for (std::int32_t& pixel : pixels) pixel = +static_cast<Narrow>(pixel);
}

}  // namespace

void Array::decode(std::span<std::int32_t> pixels) const {
  if (compression != Compression::byte_offset) return decode_with_cbflib(*this, pixels);
  decode_byte_offsets(data, pixels);
  if (element_bits == 8) (is_unsigned ? wrap_to<std::uint8_t> : wrap_to<std::int8_t>)(pixels);
  if (element_bits == 16) (is_unsigned ? wrap_to<std::uint16_t> : wrap_to<std::int16_t>)(pixels);
}

Parts split(std::string_view content) {
  Parts parts;
  for (std::size_t start = 0; (start = content.find(kOpening)) != kNowhere;) {
    parts.text += content.substr(0, start);
    content.remove_prefix(start);
    parts.arrays.push_back(take_array(content));
    // Some writers end the file here, without the padding and the closing line.
    const std::size_t closing = content.find(kClosing);
    content.remove_prefix(closing == kNowhere ? content.size() : closing + kClosing.size());
  }
  if (parts.arrays.empty()) reject("it is cut short, or has no pixels: there is no binary section");
  parts.text += content;
  return parts;
}

std::string_view value_after(std::string_view text, std::string_view key) {
  const auto found = std::search(text.begin(), text.end(), key.begin(), key.end(),
                                 [](unsigned char one, unsigned char other) {
                                   return std::tolower(one) == std::tolower(other);
                                 });
  if (found == text.end()) return {};
  text.remove_prefix(found - text.begin() + key.size());
  text.remove_prefix(std::min(text.find_first_not_of(" \t:="), text.size()));
  if (text.starts_with('"')) return text.substr(1, text.find_first_of("\"\r\n", 1) - 1);
  return text.substr(0, text.find_first_of(" \t;\r\n"));
}

}  // namespace braggbench::cbf
