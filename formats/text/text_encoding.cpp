#include "formats/text/text_encoding.hpp"

#include <algorithm>

#include <utf8.h>

#include "support/input_error.hpp"

namespace braggbench {

std::string plain_lines(const InputFile& file) {
  static constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view bytes = file.content;
  if (bytes.substr(0, 4096).find('\0') != std::string_view::npos) {
    reject("{} is not plain text: it is binary, compressed or UTF-16. Save text as UTF-8",
           file.path.string());
  }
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

std::string plain_text(const InputFile& file) { return utf8::replace_invalid(plain_lines(file)); }

}  // namespace braggbench
