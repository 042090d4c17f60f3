#include "formats/text/text_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

#include "formats/text/text_encoding.hpp"
#include "support/limits.hpp"

namespace braggbench {

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* end = word.data() + word.size();
  // Indices read faster as integers. Zero is left to the double, which keeps the sign of -0.
  std::int32_t whole = 0;
  if (std::from_chars(word.data(), end, whole).ptr == end && whole != 0) return whole;
  double number = 0;
  const auto [stop, error] = std::from_chars(word.data(), end, number);
  if (error != std::errc()) return std::nullopt;
  if (stop == end) return number;
  if (*stop != 'D' && *stop != 'd') return std::nullopt;
  std::string with_e(word);
  with_e[stop - word.data()] = 'e';
  return parse_number(with_e);
}

TextTable::TextTable(const InputFile& file, std::string layout,
                     const std::vector<TableColumn>& columns, RowStart start)
    : name_(file.path),
      layout_(std::move(layout)),
      start_(start),
      text_(plain_text(file)),
      rest_(text_) {
  if (columns.empty()) return;
  if (std::optional<std::string> selected = select_named_columns(text_, columns, name_)) {
    text_ = std::move(*selected);
    rest_ = text_;
    has_header_ = true;
  }
}

std::span<const double> TextTable::next_row(std::size_t least, std::size_t most) {
  return read_row(least, most, nullptr);
}

std::span<const double> TextTable::next_labelled_row(std::string& label, std::size_t count) {
  return read_row(count, count, &label);
}

void TextTable::split_row(std::string* label) {
  text_rows::split_into_words(row_, words_);
  if (label == nullptr || words_.size() < 2) return;
  // A label may end in a sign, as O1- does.
  const std::ptrdiff_t parts = words_[1] == "-" ? 2 : 1;
  label->assign(words_.front().begin(), words_[parts - 1].end());
  words_.erase(words_.begin(), words_.begin() + parts);
}

void TextTable::read_decimal_commas(std::size_t most, std::string* label) {
  std::string pointed = text_rows::with_decimal_points(row_);
  if (!marks_) marks_ = text_rows::decimal_marks_in(text_);
  // "1 2 3,5" may be four numbers. "1,5 2,5 3,5" and "1;2;3,5" are three.
  const auto commas = static_cast<std::size_t>(std::count(row_.begin(), row_.end(), ','));
  const bool may_separate = row_.find_first_of("\t;\"") == std::string::npos &&
                            words_.size() <= most && (commas == 1 || 2 * commas < words_.size());
  if (pointed.empty() || marks_->has_point || may_separate) {
    reject_row("a comma here could be a decimal mark or a separator; write decimals with a point");
  }
  if (!marks_->has_sure_comma) {
    reject_row("a comma here could mark decimals or thousands; write decimals with a point");
  }
  row_ = std::move(pointed);
  split_row(label);
}

// A tab too many may also indent a row or align it. It is an empty cell if a number seems missing.
void TextTable::refuse_empty_cells(std::size_t least, std::size_t most) {
  const bool may_lack_a_number =
      most == SIZE_MAX ? words_.size() > least : least < most && words_.size() < most;
  const std::size_t first = row_.find_first_not_of(" \t");
  const std::size_t last = row_.find_last_not_of(" \t");
  const bool starts_empty = row_[first] == ',' || row_[first] == ';';
  const bool has_inner_tab_gap = row_.find("\t\t", first) < last;
  const bool has_tab_gap = has_inner_tab_gap || row_.front() == '\t';
  const bool differs_from_last = last_count_ != 0 && last_count_ != words_.size();
  if (text_rows::has_empty_cell(row_) ||
      (may_lack_a_number && (starts_empty || has_inner_tab_gap)) ||
      (least < most && differs_from_last && (has_tab_gap || last_had_tab_gap_))) {
    reject_row("a cell is empty, and the next number would take its place");
  }
  last_count_ = words_.size();
  last_had_tab_gap_ = has_tab_gap;
}

std::span<const double> TextTable::read_row(std::size_t least, std::size_t most,
                                            std::string* label) {
  numbers_.clear();
  while (!rest_.empty()) {
    row_ = text_rows::take_line(rest_);
    ++line_number_;
    if (start_ == RowStart::indices) text_rows::part_index_columns(row_);
    split_row(label);
    if (words_.empty() || (!seen_a_row_ && !has_header_ && text_rows::is_title(words_, least)))
      continue;
    seen_a_row_ = true;
    if (text_rows::may_have_decimal_commas(row_, least)) read_decimal_commas(most, label);
    refuse_empty_cells(least, most);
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
  if (!seen_a_row_) reject("{} has no rows of {}", name_, layout_);
  return numbers_;
}

void TextTable::reject_row(std::string_view cause) const {
  reject("{}, line {}: {}", name_, line_number_, cause);
}

}  // namespace braggbench
