#include "reports/escape.hpp"

#include <utf8.h>

namespace braggbench {
namespace {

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
  std::u32string codes = utf8::utf8to32(utf8::replace_invalid(text));
  for (char32_t& code : codes) {
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool is_forbidden_in_xml = code == 0xFFFE || code == 0xFFFF;
    if (is_control || is_forbidden_in_xml) code = code == '\n' || code == '\t' ? U' ' : U'\uFFFD';
  }
  return utf8::utf32to8(codes);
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
