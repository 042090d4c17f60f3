#include "datasets/text_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>

#include "datasets/limits.hpp"

namespace braggbench {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_separator(char letter) {
  return letter == ' ' || letter == '\t' || letter == ',' || letter == ';' || letter == ':' ||
         letter == '!' || letter == '"' || letter == '\f' || letter == '\x1a';
}

void split_into_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  std::size_t start = 0;
  for (std::size_t n = 0; n <= line.size(); ++n) {
    const bool ends = n == line.size() || is_separator(line[n]);
    const bool touches = !ends && line[n] == '-' && n > start && is_digit(line[n - 1]);
    if (!ends && !touches) continue;
    if (n > start) words.push_back(line.substr(start, n - start));
    start = ends ? n + 1 : n;
  }
}

// Also with letters that look like digits, and with typographic signs, which are beyond ASCII.
bool resembles_number(std::string_view word) {
  return std::all_of(word.begin(), word.end(), [](char letter) {
    return is_digit(letter) || static_cast<unsigned char>(letter) > 127 ||
           std::string_view("+-.eEOolI").find(letter) != std::string_view::npos;
  });
}

// As in "0,25 3,5": commas between digits, where something else already separates the numbers.
bool may_have_decimal_commas(std::string_view line) {
  if (line.find('.') != std::string_view::npos) return false;
  const std::size_t first = line.find_first_not_of(" \t");
  const std::string_view inner = line.substr(first, line.find_last_not_of(" \t") + 1 - first);
  if (inner.find_first_of(" \t;\"") == std::string_view::npos) return false;
  for (std::size_t n = 1; n + 1 < inner.size(); ++n) {
    if (inner[n] == ',' && is_digit(inner[n - 1]) && is_digit(inner[n + 1])) return true;
  }
  return false;
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* end = word.data() + word.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(word.data(), end, number);
  if (error != std::errc()) return std::nullopt;
  if (stop == end) return number;
  if (*stop != 'D' && *stop != 'd') return std::nullopt;
  std::string with_e(word);
  with_e[stop - word.data()] = 'e';
  return parse_number(with_e);
}

TextTable::TextTable(const InputFile& file, std::string layout)
    : file_(file), layout_(std::move(layout)), rest_(file.content) {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  if (rest_.substr(0, 4096).find('\0') != std::string_view::npos) {
    reject("{} is not plain text (it is binary, compressed or UTF-16); expected rows of {}",
           file.path.string(), layout_);
  }
}

std::string_view TextTable::next_line() {
  const auto* end = std::find_if(rest_.begin(), rest_.end(),
                                 [](char letter) { return letter == '\n' || letter == '\r'; });
  const std::string_view line(rest_.begin(), end);
  rest_.remove_prefix(line.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  ++line_number_;
  return line.substr(0, line.find('#'));
}

// A row with mistyped numbers is not a title: it must be reported, not passed over.
bool TextTable::is_title() const {
  if (seen_a_row_ || parse_number(words_.front())) return false;
  const auto has_digit = [](std::string_view word) {
    return std::any_of(word.begin(), word.end(), is_digit);
  };
  const auto plain_words =
      std::count_if(words_.begin(), words_.end(), std::not_fn(resembles_number));
  return plain_words > 1 || std::none_of(words_.begin(), words_.end(), has_digit);
}

std::span<const double> TextTable::next_row(std::size_t least, std::size_t most) {
  return read_row(least, most, nullptr);
}

std::span<const double> TextTable::next_labelled_row(std::string& label, std::size_t count) {
  return read_row(count, count, &label);
}

std::span<const double> TextTable::read_row(std::size_t least, std::size_t most,
                                            std::string* label) {
  numbers_.clear();
  while (!rest_.empty()) {
    const std::string_view line = next_line();
    split_into_words(line, words_);
    if (label != nullptr && words_.size() > 1) {
      // A label may end in a sign, as O1- does.
      const std::ptrdiff_t parts = words_[1] == "-" ? 2 : 1;
      label->assign(words_.front().begin(), words_[parts - 1].end());
      words_.erase(words_.begin(), words_.begin() + parts);
    }
    if (words_.empty() || is_title()) continue;
    seen_a_row_ = true;
    if (line.find(',') != std::string_view::npos && may_have_decimal_commas(line)) {
      reject_row(
          "a comma here could be a decimal mark or a separator; write decimals with a point");
    }
    for (const std::string_view word : words_) {
      const std::optional<double> number = parse_number(word);
      if (!number || !(std::abs(*number) <= limits::kMagnitude)) {
        reject_row(fmt::format("'{:.40}' is not a finite number", word));
      }
      numbers_.push_back(*number);
    }
    if (numbers_.size() < least || numbers_.size() > most) {
      reject_row(fmt::format("expected {}, but found {} numbers", layout_, numbers_.size()));
    }
    break;
  }
  if (!seen_a_row_) reject("{} has no rows of {}", file_.path.string(), layout_);
  return numbers_;
}

void TextTable::reject_row(std::string_view cause) const {
  reject("{}, line {}: {}", file_.path.string(), line_number_, cause);
}

}  // namespace braggbench
