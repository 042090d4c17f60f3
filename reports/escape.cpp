#include "reports/escape.hpp"

#include <algorithm>
#include <array>

namespace braggbench {
namespace {

// The length of the printable UTF-8 character that starts `text`, or 0 if there is none.
std::size_t character_length(std::string_view text) {
  const auto byte = [&](std::size_t n) { return static_cast<unsigned char>(text[n]); };
  if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7F ? 1 : 0;
  if (byte(0) < 0xC0 || byte(0) > 0xF4) return 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  unsigned code = byte(0) & (0x7FU >> length);
  for (std::size_t n = 1; n < length; ++n) {
    if ((byte(n) & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte(n) & 0x3FU);
  }
  constexpr std::array<unsigned, 3> kLeast{0xA0, 0x800, 0x10000};
  const bool forbidden = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return code >= kLeast.at(length - 2) && code <= 0x10FFFF && !forbidden ? length : 0;
}

// Whether the character at `at` would start a list or a rule, or make an address into a link.
bool is_markdown_in_its_place(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  const std::string_view after = text.substr(at + 1);
  const bool ends_number = before.find_first_not_of("0123456789") == std::string_view::npos &&
                           (after.empty() || after.front() == ' ');
  switch (text[at]) {
    case '-':
    case '+':
    case '=': return before.empty();
    case ')': return ends_number;
    case '.': return ends_number || before.ends_with("www");
    case ':': return after.starts_with("//");
    default: return false;
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const bool is_space = text.front() == '\n' || text.front() == '\t';
    result += length > 0 ? text.substr(0, length) : is_space ? " " : "\uFFFD";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string escape_markup_lines(const std::vector<std::string>& lines) {
  std::string escaped;
  for (const std::string& line : lines) escaped += escape_markup(line) + "\n";
  return escaped;
}

std::string escape_markdown(std::string_view text) {
  std::string plain = printable(text);
  plain.erase(0, plain.find_first_not_of(' '));  // indented text would be code
  std::string escaped;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const std::string_view letter(&plain[at], 1);
    if (letter.find_first_of("\\`*_~[]|#$@") == 0 || is_markdown_in_its_place(plain, at))
      escaped += '\\';
    escaped += letter.find_first_of("&<>") == 0 ? escape_markup(letter) : std::string(letter);
  }
  return escaped;
}

std::string escape_csv(std::string_view text) {
  const std::string plain = printable(text);
  const std::size_t start = plain.find_first_not_of(' ');
  if (start == std::string::npos) return {};
  std::string field = plain.find_first_of("=+-@") == start ? "\"'" : "\"";
  for (const char letter : plain) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace braggbench
