// What editors and systems do to a text when they save it.
#pragma once

#include <string>
#include <string_view>

namespace braggbench::test {

inline std::string with_each(std::string_view text, std::string_view old, std::string_view fresh) {
  std::string changed;
  for (std::size_t place = 0; (place = text.find(old)) != std::string_view::npos;) {
    changed.append(text.substr(0, place)).append(fresh);
    text.remove_prefix(place + old.size());
  }
  return changed.append(text);
}

inline std::string as_on_windows(std::string_view text) {
  return "\xEF\xBB\xBF" + with_each(text, "\n", "\r\n");
}

inline std::string as_utf16(std::string_view latin1, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : latin1)
    bytes += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

}  // namespace braggbench::test
