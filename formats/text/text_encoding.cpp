#include "formats/text/text_encoding.hpp"

#include <algorithm>

namespace braggbench {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_surrogate(char32_t code) { return code >= 0xD800 && code < 0xE000; }

void append_utf8(char32_t code, std::string& text) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? code : (0xFF80U >> more) | (code >> (6 * more)));
  for (int n = more - 1; n >= 0; --n) text += static_cast<char>(0x80 | ((code >> (6 * n)) & 0x3F));
}

// A character that is cut in half becomes U+FFFD, which no reader takes for part of a number.
std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes.starts_with("\xFE\xFF") ? 0 : 1;
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0xFFFD;
    return static_cast<unsigned char>(bytes[at + high]) * 256U +
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit(at) & 0x3FF);
    }
    append_utf8(is_surrogate(code) ? 0xFFFD : code, text);
  }
  return text;
}

// Of the UTF-8 character beyond ASCII that `bytes` start with; 0 if they start with none.
std::size_t utf8_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : bytes.substr(1, length - 1)) code = code << 6 | (byte & 0x3F);
  if (is_surrogate(code) || code > 0x10FFFF) return 0;
  std::string encoded;
  append_utf8(code, encoded);
  return encoded.size() == length && bytes.starts_with(encoded) ? length : 0;
}

bool is_ascii(unsigned char byte) { return byte < 0x80; }

}  // namespace

std::string plain_lines(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return plain_lines(from_utf16(bytes));
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    std::size_t length = 0;
    if (bytes.front() == '\r') {
      length = bytes.starts_with("\r\n") ? 2 : 1;
      text += '\n';
    } else if (bytes.starts_with(kByteOrderMark)) {  // also where two files were joined
      length = kByteOrderMark.size();
    } else {
      const auto may_change = [](char byte) { return byte == '\r' || byte == kByteOrderMark[0]; };
      length = std::find_if(bytes.begin() + 1, bytes.end(), may_change) - bytes.begin();
      text += bytes.substr(0, length);
    }
    bytes.remove_prefix(length);
  }
  return text;
}

std::string plain_text(std::string_view bytes) {
  std::string lines = plain_lines(bytes);
  if (std::all_of(lines.begin(), lines.end(), is_ascii)) return lines;
  std::string text;
  for (std::string_view rest = lines; !rest.empty();) {
    const std::size_t length = is_ascii(rest.front()) ? 1 : utf8_length(rest);
    if (length == 0) append_utf8(static_cast<unsigned char>(rest.front()), text);
    text += rest.substr(0, length);
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

}  // namespace braggbench
