#include "formats/text/text_rows.hpp"

#include <algorithm>

#include "formats/text/text_table.hpp"

namespace braggbench::text_rows {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kAbsent = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

bool is_separator(char letter) {
  return is_blank(letter) || letter == ',' || letter == ';' || letter == ':' || letter == '!' ||
         letter == '"' || letter == '\f' || letter == '\x1a';
}

bool is_number(std::string_view word) { return parse_number(word).has_value(); }

// Also with letters that look like digits, and with typographic signs, which are beyond ASCII.
bool resembles_number(std::string_view word) {
  // The angstrom sign, and what is left of it in a file that is not UTF-8.
  if (word == "\u00C5" || word == "\u212B" || word == "\uFFFD") return false;
  return std::all_of(word.begin(), word.end(), [](char letter) {
    return is_digit(letter) || static_cast<unsigned char>(letter) > 127 ||
           std::string_view("+-.eEOolI").find(letter) != kAbsent;
  });
}

// nanoBragg takes '!' for a separator, and Fortran for the start of a comment.
std::size_t start_of_fortran_comment(std::string_view line) {
  const std::size_t mark = line.find('!');
  if (mark == kAbsent || mark == line.find_first_not_of(" \t")) return mark;
  std::vector<std::string_view> words;
  split_into_words(line.substr(mark), words);
  const auto text = std::find_if_not(words.begin(), words.end(), is_number);
  if (text == words.end()) return kAbsent;
  const std::size_t last = line.rfind('!', text->data() - line.data());
  return last == mark || is_blank(line[last - 1]) ? last : kAbsent;  // 1!2!3!x is mistyped
}

// Spreadsheets write #N/A, #NV, #VALUE! or #NAME? for a missing value, and #### in a narrow column.
bool starts_with_spreadsheet_error(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of(" \t,;\""), text.size());
  const std::string_view word = text.substr(0, end);
  if (word.find_first_not_of('#') == kAbsent)
    return word.size() > 2 && end < text.size() && text[end] != ' ';
  const bool is_capitals = std::none_of(word.begin(), word.end(),
                                        [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return is_capitals && (word.starts_with("#N/") || word == "#NV" ||
                         (word.size() > 3 && (word.ends_with('!') || word.ends_with('?'))));
}

std::size_t start_of_hash_comment(std::string_view line) {
  std::size_t mark = line.find('#');
  while (mark != kAbsent && starts_with_spreadsheet_error(line.substr(mark)))
    mark = line.find('#', line.find_first_not_of('#', mark));
  return mark;
}

// Right-justified, as Fortran's I4 writes it.
bool is_integer_column(std::string_view column) {
  column.remove_prefix(std::min(column.find_first_not_of(' '), column.size()));
  if (column.starts_with('-')) column.remove_prefix(1);
  return !column.empty() && column.find_first_not_of(kDigits) == kAbsent &&
         (column.size() == 1 || column.front() != '0');
}

// Whether `text` starts with a decimal of at least 1000, as one does that fills eight columns.
bool starts_with_wide_decimal(std::string_view text) {
  const std::size_t point = text.find_first_not_of(kDigits);
  return point != kAbsent && point >= 4 && text[point] == '.' && text.front() != '0';
}

bool may_mark_thousands(std::string_view row, std::size_t comma) {
  const std::size_t first = row.find_last_not_of(kDigits, comma - 1) + 1;
  const std::size_t end = std::min(row.find_first_not_of(kDigits, comma + 1), row.size());
  return comma - first <= 3 && row[first] != '0' && end - comma == 4 &&
         (end == row.size() || is_separator(row[end])) && row.find(';') == kAbsent;
}

bool is_between_digits(std::string_view row, std::size_t place) {
  return place > 0 && place + 1 < row.size() && is_digit(row[place - 1]) &&
         is_digit(row[place + 1]);
}

// A spreadsheet that separates by commas puts quotes round a number that holds one.
std::vector<std::size_t> commas_within_cells(std::string_view row) {
  const bool only_if_quoted = row.find('"') != kAbsent && row.find(';') == kAbsent;
  std::vector<std::size_t> commas;
  bool is_quoted = false;
  for (std::size_t n = 0; n < row.size(); ++n) {
    if (row[n] == '"') is_quoted = !is_quoted;
    if (row[n] == ',' && (is_quoted || !only_if_quoted)) commas.push_back(n);
  }
  return commas;
}

}  // namespace

bool marks_missing_value(std::string_view word) {
  return word.starts_with('#') || word == "NA" || word == "N/A" || word == "n/a" ||
         word == "null" || word == "NULL" || word == "None";
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  line = line.substr(0, start_of_hash_comment(line));
  for (const std::string_view mark : {"%", "//"}) {
    const std::size_t start = line.find(mark);
    if (start == 0 || (start != kAbsent && is_blank(line[start - 1]))) line = line.substr(0, start);
  }
  return line.substr(0, start_of_fortran_comment(line));
}

void part_index_columns(std::string& row) {
  const std::string_view text = row;
  if (text.size() < 12 || !is_integer_column(text.substr(0, 4)) ||
      !is_integer_column(text.substr(4, 4)) || !is_integer_column(text.substr(8, 4))) {
    return;
  }
  const std::string_view rest = text.substr(12);
  const bool l_ends = rest.empty() || is_separator(rest.front()) || rest.front() == '-';
  if (!l_ends && !starts_with_wide_decimal(rest)) return;
  if (rest.size() >= 16 && rest[5] == '.' && starts_with_wide_decimal(rest.substr(8)))
    row.insert(20, " ");
  for (const std::size_t column : {12, 8, 4}) {
    if (is_digit(row[column])) row.insert(column, " ");
  }
}

bool may_have_decimal_commas(std::string_view row, std::size_t least_in_row) {
  if (row.find(',') == kAbsent || row.find('.') != kAbsent) return false;
  row = row.substr(0, row.find_last_not_of(" \t") + 1).substr(row.find_first_not_of(" \t"));
  const bool may_be_one_number = least_in_row == 1 && row.find(',') == row.rfind(',');
  if (row.find_first_of(" \t;\"") == kAbsent && !may_be_one_number) return false;
  const std::vector<std::size_t> commas = commas_within_cells(row);
  return std::any_of(commas.begin(), commas.end(),
                     [&](std::size_t comma) { return is_between_digits(row, comma); });
}

std::string with_decimal_points(std::string_view row) {
  std::string pointed(row);
  for (const std::size_t comma : commas_within_cells(row)) {
    if (!is_between_digits(row, comma)) return {};
    pointed[comma] = '.';
  }
  // Not split_into_words, for which the sign of a number separates it from the one before.
  for (auto start = pointed.begin(); start != pointed.end();) {
    const auto end = std::find_if(start, pointed.end(), is_separator);
    if (std::count(start, end, '.') > 1) return {};
    start = std::find_if_not(end, pointed.end(), is_separator);
  }
  return pointed;
}

DecimalMarks decimal_marks_in(std::string_view text) {
  DecimalMarks marks;
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view row = take_line(text);
    split_into_words(row, words);
    // The first word may be a label.
    if (words.size() < 2 || !std::all_of(words.begin() + 1, words.end(), is_number)) continue;
    marks.has_point = marks.has_point || row.find('.') != kAbsent;
    if (!may_have_decimal_commas(row, 2)) continue;
    const std::string pointed = with_decimal_points(row);
    for (std::size_t n = 0; n < pointed.size(); ++n) {
      if (pointed[n] == '.' && !may_mark_thousands(row, n)) marks.has_sure_comma = true;
    }
  }
  return marks;
}

bool has_empty_cell(std::string_view row) {
  int marks = 0;
  for (const char letter : row.substr(std::min(row.find_first_of(kDigits), row.size()))) {
    if (letter == ',' || letter == ';') ++marks;
    if (is_separator(letter)) continue;
    if (marks > 1) return true;
    marks = 0;
  }
  return false;
}

void split_into_words(std::string_view row, std::vector<std::string_view>& words) {
  words.clear();
  std::size_t start = 0;
  for (std::size_t n = 0; n <= row.size(); ++n) {
    const bool ends = n == row.size() || is_separator(row[n]);
    const bool touches = !ends && row[n] == '-' && n > start && is_digit(row[n - 1]);
    if (!ends && !touches) continue;
    if (n > start) words.push_back(row.substr(start, n - start));
    start = ends ? n + 1 : n;
  }
}

bool is_title(const std::vector<std::string_view>& words, std::size_t least_in_row) {
  const auto count = [&](auto property) {
    return std::count_if(words.begin(), words.end(), property);
  };
  if (count(marks_missing_value) > 0) return false;
  const auto numbers = count(is_number);
  const auto plain_words =
      count([](std::string_view word) { return !is_number(word) && !resembles_number(word); });
  if (is_number(words.front())) {  // 100 K data
    return plain_words > numbers && !is_number(words[1]);
  }
  const auto has_digit = [](std::string_view word) {
    return word.find_first_of(kDigits) != kAbsent;
  };
  if (plain_words == 1) return numbers == 0 || words.size() < least_in_row;  // 1AKI, or Run 5
  return plain_words > 1 || count(has_digit) == 0;
}

}  // namespace braggbench::text_rows
