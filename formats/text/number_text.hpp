// Numbers for long tables.
#pragma once

#include <array>
#include <charconv>
#include <span>
#include <string>

namespace braggbench {

// As {:.10g}, with a tab after each. It is several times as fast as fmt.
inline void append_cells(std::string& text, std::span<const double> values) {
  constexpr int kDigits = 10;
  std::array<char, 32> room{};
  for (const double value : values)
    text.append(room.data(), std::to_chars(room.data(), room.data() + room.size(), value,
                                           std::chars_format::general, kDigits)
                                 .ptr) += '\t';
}

}  // namespace braggbench
