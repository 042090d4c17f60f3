// SMV images: a text header of KEY=value; lines, then 16-bit pixels.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/files.hpp"

namespace braggbench {

using SmvHeader = std::vector<std::pair<std::string, std::string>>;

struct SmvImage {
  std::uint32_t fast_count = 0;
  std::uint32_t slow_count = 0;
  SmvHeader header;
  std::vector<std::uint16_t> pixels;
};

// The last value of that key. Empty if there is none.
std::string value_of(const SmvHeader& header, std::string_view key);

SmvImage read_smv(const InputFile& file);

// A header fills a whole number of these blocks.
inline constexpr std::size_t kSmvBlockBytes = 512;
std::size_t smv_header_bytes(const SmvImage& image);

// The keys that describe the layout are written first; `image.header` holds the others.
std::string encode_smv(const SmvImage& image);

}  // namespace braggbench
