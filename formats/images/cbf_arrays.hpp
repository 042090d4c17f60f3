// The compressed arrays of a CBF file, and the text round them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pixel_boxes.hpp"

namespace braggbench::cbf {

inline constexpr std::string_view kOpening = "--CIF-BINARY-FORMAT-SECTION--";

enum class Compression { byte_offset, packed, packed_v2, none };

struct Array {
  std::string_view data;
  Extent extent{};
  bool is_unsigned = false;
  bool is_real = false;
  int element_bits = 32;
  Compression compression = Compression::byte_offset;
  bool is_flat = false;  // these two are options of packing
  bool has_uncorrelated_sections = false;

  // Reals become the bits of a float.
  void decode(std::span<std::int32_t> pixels) const;
};

struct Parts {
  std::string text;  // CIF, with an empty text field in place of each array
  std::vector<Array> arrays;
};

// The arrays point into `content`. It checks their headers and digests, and that there is one.
Parts split(std::string_view content);

// The word or quoted text after `key`, whose case does not matter. Empty if there is none.
std::string_view value_after(std::string_view text, std::string_view key);

}  // namespace braggbench::cbf
