#include "formats/text/cif_columns.hpp"

#include <algorithm>

namespace braggbench {
namespace {

// With any quotes, so that a quoted value is not taken for a tag.
std::vector<std::string_view> cif_words(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::vector<std::string_view> words;
  for (std::size_t start = 0; (start = text.find_first_not_of(kBlanks, start)) < text.size();) {
    const auto past = [&](std::string_view ending) {
      return std::min(text.find(ending, start + 1), text.size()) + ending.size();
    };
    const char first = text[start];
    std::size_t end = start;
    if (first == '#') {
      start = past("\n");
      continue;
    }
    if (first == ';' && start > 0 && text[start - 1] == '\n') end = past("\n;");
    if (first == '\'' || first == '"') end = std::min(past({&first, 1}), past("\n") - 1);
    end = std::min(text.find_first_of(kBlanks, end), text.size());
    words.push_back(text.substr(start, end - start));
    start = end;
  }
  return words;
}

}  // namespace

CifColumns cif_columns(std::string_view text) {
  CifColumns columns;
  std::vector<std::string_view> tags;  // of one loop, or a single one
  std::size_t value_count = 0;
  for (std::string_view word : cif_words(text)) {
    if (word == "loop_" || (word.starts_with('_') && value_count > 0)) {
      tags.clear();
      value_count = 0;
    }
    if (word.starts_with('_')) {
      tags.push_back(word);
    } else if (!tags.empty()) {
      const bool is_quoted = word.size() > 1 && (word[0] == '\'' || word[0] == '"');
      if (is_quoted) word = word.substr(1, word.size() - 2);
      columns[tags[value_count++ % tags.size()]].push_back(word);
    }
  }
  return columns;
}

}  // namespace braggbench
