#include "formats/images/smv.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>

#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

static_assert(std::endian::native == std::endian::little, "files are written as memory holds them");

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t\r") + 1 - first));
}

// Only a brace at the start of a line ends the header: a value may hold one.
SmvHeader parse_header(const InputFile& file) {
  if (!file.content.starts_with('{')) reject("{} is not an SMV image", file.path.string());
  SmvHeader header;
  std::istringstream lines(file.content.substr(1, 1U << 20U));
  for (std::string line; std::getline(lines, line);) {
    if (trimmed(line).starts_with('}')) return header;
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    const std::string value = line.substr(equals + 1);
    header.emplace_back(trimmed(line.substr(0, equals)),
                        trimmed(value.substr(0, value.rfind(';'))));
  }
  reject("{}: the SMV header has no end", file.path.string());
}

std::string header_lines(const SmvImage& image) {
  std::string lines =
      fmt::format("DIM=2;\nBYTE_ORDER=little_endian;\nTYPE=unsigned_short;\nSIZE1={};\nSIZE2={};\n",
                  image.fast_count, image.slow_count);
  for (const auto& [key, value] : image.header) lines += fmt::format("{}={};\n", key, value);
  return lines;
}

}  // namespace

std::string value_of(const SmvHeader& header, std::string_view key) {
  const auto found = std::find_if(header.rbegin(), header.rend(),
                                  [&](const auto& entry) { return entry.first == key; });
  return found == header.rend() ? std::string() : found->second;
}

SmvImage read_smv(const InputFile& file) {
  SmvImage image;
  image.header = parse_header(file);
  const auto size = [&](std::string_view key) {
    const double value = parse_number(value_of(image.header, key)).value_or(0);
    if (!(value >= 1 && value <= limits::kPixels) || value != std::floor(value)) {
      reject("{}: the SMV header needs a whole number above 0 for {}", file.path.string(), key);
    }
    return static_cast<std::uint32_t>(value);
  };
  const std::size_t header_bytes = size("HEADER_BYTES");
  image.fast_count = size("SIZE1");
  image.slow_count = size("SIZE2");
  const std::string type = value_of(image.header, "TYPE");
  if (!type.empty() && type != "unsigned_short" && type != "mad") {
    reject("{}: TYPE is {}, but only unsigned_short is read", file.path.string(), type);
  }
  const std::string rigaku_type = value_of(image.header, "Data_type");
  if (!rigaku_type.empty() && rigaku_type != "unsigned short int") {
    reject("{}: Data_type is {}, but only unsigned short int is read", file.path.string(),
           rigaku_type);
  }
  const std::size_t count = std::size_t{image.fast_count} * image.slow_count;
  if (file.content.size() < header_bytes + 2 * count) {
    reject("{} is cut short: it has {} bytes, and {} x {} pixels need {}", file.path.string(),
           file.content.size(), image.fast_count, image.slow_count, header_bytes + 2 * count);
  }

  const std::size_t high = value_of(image.header, "BYTE_ORDER") == "big_endian" ? 0 : 1;
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.content.data()) + header_bytes;
  image.pixels.resize(count);
  for (std::size_t n = 0; n < count; ++n) {
    image.pixels[n] =
        static_cast<std::uint16_t>(bytes[2 * n + high] * 256 + bytes[2 * n + 1 - high]);
  }
  return image;
}

std::size_t smv_header_bytes(const SmvImage& image) {
  const std::size_t framing = std::string_view("{\nHEADER_BYTES=512;\n}\f").size();
  return (header_lines(image).size() + framing) / kSmvBlockBytes * kSmvBlockBytes + kSmvBlockBytes;
}

std::string encode_smv(const SmvImage& image) {
  const std::size_t header_bytes = smv_header_bytes(image);
  std::string bytes =
      fmt::format("{{\nHEADER_BYTES={};\n{}}}\f", header_bytes, header_lines(image));
  bytes.resize(header_bytes, ' ');
  return bytes.append(bytes_of(image.pixels));
}

}  // namespace braggbench
