#include "datasets/cbf.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <memory>
#include <utility>

#include "datasets/byte_offset.hpp"
#include "datasets/cbflib.hpp"
#include "datasets/limits.hpp"
#include "datasets/text_table.hpp"

namespace braggbench {
namespace {

constexpr std::string_view kOpening = "--CIF-BINARY-FORMAT-SECTION--";
constexpr std::string_view kClosing = "--CIF-BINARY-FORMAT-SECTION----";
constexpr std::string_view kStartOfData = "\x0c\x1a\x04\xd5";
constexpr std::size_t kNowhere = std::string_view::npos;

// The word or quoted text after `key`, whose case does not matter. Empty if there is none.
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

// One compressed array, and the MIME header before it.
struct BinarySection {
  std::string_view header;
  std::string_view data;
  Extent extent{};
  bool is_unsigned = false;
  int element_bits = 32;

  [[nodiscard]] bool is_byte_offset() const {
    return value_after(header, "conversions") == "x-CBF_BYTE_OFFSET";
  }

  [[nodiscard]] std::uint64_t count(std::string_view key,
                                    std::optional<std::uint64_t> fallback = {}) const {
    const std::string_view word = value_after(header, fmt::format("{}:", key));
    if (word.empty() && fallback) return *fallback;
    const double number = parse_number(word).value_or(-1);
    if (!(number >= 0 && number < 0x1p53) || number != std::floor(number)) {
      reject("its header needs a whole number for {}", key);
    }
    return static_cast<std::uint64_t>(number);
  }
};

void read_element_type(BinarySection& section) {
  if (value_after(section.header, "X-Binary-Element-Byte-Order:") == "BIG_ENDIAN" &&
      section.is_byte_offset()) {
    reject("its byte offsets are BIG_ENDIAN, and only LITTLE_ENDIAN is read");
  }
  const std::string_view type = value_after(section.header, "X-Binary-Element-Type:");
  section.is_unsigned = type.starts_with("un");
  for (const int bits : {8, 16, 32}) {
    section.element_bits = bits;
    if (type == fmt::format("{}signed {}-bit integer", section.is_unsigned ? "un" : "", bits)) {
      return;
    }
  }
  reject("X-Binary-Element-Type is \"{}\", but only integers of up to 32 bits are read", type);
}

void read_extent(BinarySection& section) {
  section.extent = {std::max<std::uint64_t>(section.count("X-Binary-Size-Third-Dimension", 1), 1),
                    section.count("X-Binary-Size-Second-Dimension"),
                    section.count("X-Binary-Size-Fastest-Dimension")};
  const std::uint64_t pixels = checked_shape(section.extent).pixel_count();
  const std::uint64_t stated = section.count("X-Binary-Number-of-Elements", pixels);
  if (stated != pixels) {
    reject("X-Binary-Number-of-Elements is {}, but its dimensions make {}", stated, pixels);
  }
  // At best, packing spends 6 bits on a run of 128 pixels.
  const std::uint64_t most_in_byte = section.is_byte_offset() ? 1 : 171;
  if (pixels > most_in_byte * section.data.size()) {
    reject("X-Binary-Size is {}, too few bytes for {} pixels", section.data.size(), pixels);
  }
}

// A changed byte would otherwise shift every later pixel, unnoticed.
void check_digest(const BinarySection& section) {
  const std::string_view stated = value_after(section.header, "Content-MD5:");
  if (!stated.empty() && stated != cbflib::digest_of(section.data)) {
    reject("it is corrupt: its data do not match its Content-MD5");
  }
}

std::vector<BinarySection> binary_sections(std::string_view rest) {
  std::vector<BinarySection> sections;
  for (std::size_t start = rest.find(kOpening); start != kNowhere; start = rest.find(kOpening)) {
    const bool is_closing = rest.substr(start).starts_with(kClosing);
    rest.remove_prefix(start + kOpening.size());
    if (is_closing) continue;
    const std::size_t header_bytes = rest.find(kStartOfData);
    if (header_bytes == kNowhere) reject("it is cut short or damaged: no data follow its header");
    BinarySection& section = sections.emplace_back();
    section.header = rest.substr(0, header_bytes);
    rest.remove_prefix(header_bytes + kStartOfData.size());
    const std::uint64_t bytes = section.count("X-Binary-Size");
    if (bytes > rest.size()) {
      reject("it is cut short: X-Binary-Size is {}, but {} bytes follow", bytes, rest.size());
    }
    section.data = rest.substr(0, bytes);
    rest.remove_prefix(bytes);
    read_element_type(section);
    read_extent(section);
    check_digest(section);
  }
  if (sections.empty()) reject("it is cut short, or has no pixels: there is no binary section");
  return sections;
}

// The running sum of a narrow type may have wrapped round.
template <class Narrow>
void wrap_to(std::span<std::int32_t> pixels) {
  for (std::int32_t& pixel : pixels) pixel = +static_cast<Narrow>(pixel);
}

void decode(const BinarySection& section, std::span<std::int32_t> pixels) {
  decode_byte_offsets(section.data, pixels);
  if (section.element_bits == 8) {
    (section.is_unsigned ? wrap_to<std::uint8_t> : wrap_to<std::int8_t>)(pixels);
  } else if (section.element_bits == 16) {
    (section.is_unsigned ? wrap_to<std::uint16_t> : wrap_to<std::int16_t>)(pixels);
  }
}

}  // namespace

bool is_cbf(std::string_view content) {
  return content.starts_with("###CBF") || content.find(kOpening) != kNowhere;
}

FrameSource open_cbf(std::string content) {
  const auto held = std::make_shared<const std::string>(std::move(content));
  const std::vector<BinarySection> sections = binary_sections(*held);
  const BinarySection& first = sections.front();
  const std::string_view text(held->data(), first.header.data());

  FrameSource source;
  if (sections.size() == 1 && first.is_byte_offset() &&
      text.find("_array_structure_list_section.") == kNowhere) {
    source.shape = checked_shape(first.extent);
    source.read = [held, first](std::uint32_t, std::span<std::int32_t> pixels) {
      decode(first, pixels);
    };
  } else {
    std::vector<Extent> extents;
    for (const BinarySection& section : sections) {
      if (section.is_unsigned != first.is_unsigned) reject("its arrays differ in their types");
      extents.push_back(section.extent);
    }
    source = cbflib::decode(*held, extents, first.is_unsigned);
  }
  source.is_unsigned = first.is_unsigned;
  source.most_trusted =
      as_most_trusted(parse_number(value_after(text, "Count_cutoff")).value_or(0) - 1);
  return source;
}

}  // namespace braggbench
