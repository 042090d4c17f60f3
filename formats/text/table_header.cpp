#include "formats/text/table_header.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/text/text_rows.hpp"
#include "formats/text/text_table.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

using Cells = std::vector<std::string_view>;

constexpr char kAnyBlanks = ' ';
constexpr std::size_t kNoPlace = std::string_view::npos;

std::string_view stripped(std::string_view text, std::string_view letters = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

std::string_view next_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view without_comment(std::string_view line) { return text_rows::take_line(line); }

bool is_blank_row(std::string_view line) {
  return stripped(without_comment(line), " \t,;\"\f\x1a").empty();
}

// A separator within quotes is text.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  bool is_quoted = false;
  for (std::size_t start = 0, n = 0; n <= line.size(); ++n) {
    if (n < line.size()) {
      if (line[n] == '"') is_quoted = !is_quoted;
      const bool separates = line[n] == separator || (separator == kAnyBlanks && line[n] == '\t');
      if (is_quoted || !separates) continue;
    }
    if (n > start || separator != kAnyBlanks)
      cells.push_back(stripped(line.substr(start, n - start)));
    start = n + 1;
  }
  return cells;
}

std::string plain_name(std::string_view cell) {
  std::string name;
  int depth = 0;
  for (const unsigned char letter : cell) {
    if (letter == 0xB2) name += '2';  // the last byte of a raised 2
    if (letter == '(' || letter == '[') ++depth;
    if (depth == 0 && std::isalnum(letter) != 0) name += static_cast<char>(std::tolower(letter));
    if ((letter == ')' || letter == ']') && depth > 0) --depth;
  }
  return name;
}

bool is_among(const std::vector<std::string_view>& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Whether a name that is not among a column's own may still mean it: V3 or value may mean anything,
// and F_native is an F, but F_squared is none.
bool may_mean(std::string_view name, const TableColumn& column) {
  const std::string_view letters = stripped(name, "0123456789");
  if (is_among({"x", "y", "z", "v", "var", "col", "column", "value"}, letters)) return true;
  return column.names.front() == "f" && name.starts_with('f') && name.find('2') == kNoPlace &&
         name.find("sq") == kNoPlace;
}

// A line that may name the columns. NumPy writes it as a comment.
struct Header {
  Header(std::string_view line, std::size_t number)
      : line_number(number), is_comment(is_blank_row(line)), is_indented(line.starts_with(' ')) {
    line = is_comment ? stripped(line, " \t#%/!") : without_comment(line);
    for (const char mark : {',', ';', '\t'}) {
      if (stripped(line).find(mark) != kNoPlace) separator = mark;
    }
    for (const std::string_view cell : cells_of(line, separator)) {
      const bool is_unit = separator == kAnyBlanks && plain_name(cell).empty();
      if (!is_unit) names.push_back(plain_name(cell));
    }
  }

  [[nodiscard]] bool names_columns_of(std::span<const TableColumn> columns) const {
    // The start of the usual order says nothing new.
    const auto is_in_place = [](const std::string& name, const TableColumn& column) {
      return is_among(column.names, name);
    };
    if (names.size() < columns.size() && !columns[names.size()].filling &&
        std::equal(names.begin(), names.end(), columns.begin(), is_in_place))
      return false;
    const auto is_named = [&](const TableColumn& column) {
      return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
        return is_among(column.names, name) || is_among(column.other_quantities, name);
      });
    };
    const auto found = std::count_if(columns.begin(), columns.end(), is_named);
    return found >= 2 || (found == 1 && names.size() == 2 && columns.size() == 2);
  }

  [[nodiscard]] std::size_t named_count() const {
    return names.size() - std::count(names.begin(), names.end(), "");
  }

  // R starts each row with its name in quotes, and pandas with its number under blanks. Neither
  // gives that column a cell in the header. True if this first row shows so, and a cell was added.
  bool add_cell_for_row_names(std::string_view line) {
    const Cells cells = cells_of(without_comment(line), separator);
    if (cells.size() != names.size() + 1 || cells.size() < 2) return false;
    const bool is_from_r = cells[0].starts_with('"') && !cells[1].starts_with('"');
    if (!is_from_r && !(is_indented && line.starts_with("0 "))) return false;
    names.insert(names.begin(), "");
    return true;
  }

  // A cell for each name, if the row has that many. It may have other separators than the header.
  [[nodiscard]] std::optional<Cells> cells_in(std::string_view line) const {
    for (const std::string_view row : {without_comment(line), line}) {
      if (Cells cells = cells_of(row, separator); cells.size() == names.size()) return cells;
      if (separator == kAnyBlanks) break;  // only a separator tells text from a comment
    }
    Cells words;
    text_rows::split_into_words(without_comment(line), words);
    if (words.size() != named_count() || text_rows::has_empty_cell(line)) return std::nullopt;
    for (std::size_t n = 0; n < names.size(); ++n) {
      if (names[n].empty()) words.insert(words.begin() + static_cast<std::ptrdiff_t>(n), "");
    }
    return words;
  }

  std::size_t line_number;
  bool is_comment;
  bool is_indented;
  char separator = kAnyBlanks;
  std::vector<std::string> names;  // empty for a cell without one
};

bool holds_values(std::string_view line) {
  Cells words;
  text_rows::split_into_words(line, words);
  return std::any_of(words.begin(), words.end(), [](std::string_view word) {
    return parse_number(word) || text_rows::marks_missing_value(word);
  });
}

// The line that names the columns, and the text from the first row on.
std::optional<Header> find_header(std::string_view& text, std::size_t& line_number,
                                  std::span<const TableColumn> columns) {
  std::optional<Header> named;
  std::optional<Header> last_title;
  for (std::string_view rest = text; !rest.empty(); text = rest, ++line_number) {
    const std::string_view line = next_line(rest);
    Header candidate(line, line_number + 1);
    if (candidate.names_columns_of(columns) &&
        (candidate.is_comment || !holds_values(without_comment(line)))) {
      if (!named || named->is_comment || !candidate.is_comment) named = std::move(candidate);
      continue;
    }
    if (candidate.is_comment) continue;
    Cells words;
    text_rows::split_into_words(without_comment(line), words);
    const bool is_title = words.empty() || text_rows::is_title(words, columns.size());
    if (named && holds_values(line)) named->add_cell_for_row_names(line);
    if (!named && !is_title && last_title && last_title->add_cell_for_row_names(line))
      return last_title;
    if (named && named->cells_in(line) && holds_values(line)) return named;
    if (is_title) {
      last_title = std::move(candidate);
      continue;
    }
    if (named && !named->is_comment) return named;
    // Unknown names over more columns than are read: nothing says which are meant.
    const bool heads_wide_table = last_title && last_title->separator != kAnyBlanks &&
                                  last_title->named_count() > columns.size() - 1 &&
                                  last_title->names.size() > columns.size() &&
                                  words.size() > columns.size() && last_title->cells_in(line);
    return heads_wide_table ? last_title : std::nullopt;
  }
  return std::nullopt;
}

class ColumnSelector {
 public:
  ColumnSelector(Header header, std::span<const TableColumn> columns, std::string file_name)
      : header_(std::move(header)), columns_(columns), file_name_(std::move(file_name)) {
    for (const TableColumn& column : columns) places_.push_back(place_by_name(column));
    for (std::size_t n = 0; n < columns.size(); ++n) {
      if (places_[n] == kNoPlace) places_[n] = place_by_order(n);
    }
    while (places_.back() == kNoPlace) places_.pop_back();
  }

  [[nodiscard]] std::string row_from(std::string_view line, std::size_t line_number) {
    const std::optional<Cells> cells = header_.cells_in(line);
    if (!cells) return unnamed_row(line, line_number);
    if (is_among({"total", "sum", "mean", "average"}, plain_name(cells->front())))
      refuse(line_number, "it sums up the other rows; remove it");
    std::string row;
    for (std::size_t n = 0; n < places_.size(); ++n) {
      const std::string_view cell = places_[n] == kNoPlace
                                        ? columns_[n].filling.value_or("")
                                        : stripped(without_comment((*cells)[places_[n]]));
      if (stripped(cell, " \"").empty())
        refuse(line_number, fmt::format("the cell of {} is empty", columns_[n].names.front()));
      if (stripped(cell, " \"").find(' ') != kNoPlace)
        refuse(line_number, fmt::format("'{:.40}' is not a finite number", cell));
      if (n > 0) row += header_.separator;
      row += cell;
    }
    return row;
  }

  // R and pandas may write a first column of row numbers that the header leaves out.
  void refuse_row_numbers() const {
    if (counting_rows_ < 2 || counting_rows_ < unnamed_rows_) return;
    refuse(
        header_.line_number,
        "the rows have a column more than the header, and the first may be row numbers; name it");
  }

 private:
  [[noreturn]] void refuse(std::size_t line_number, std::string_view cause) const {
    reject("{}, line {}: {}", file_name_, line_number, cause);
  }

  [[nodiscard]] std::size_t place_by_name(const TableColumn& column) const {
    const std::vector<std::string>& names = header_.names;
    const bool has_usual_name =
        std::find(names.begin(), names.end(), column.names.front()) != names.end();
    std::size_t place = kNoPlace;
    for (std::size_t n = 0; n < names.size(); ++n) {
      if (has_usual_name ? names[n] != column.names.front() : !is_among(column.names, names[n]))
        continue;
      if (place != kNoPlace) {
        refuse(header_.line_number, fmt::format("both '{}' and '{}' may be the column {}",
                                                names[place], names[n], column.names.front()));
      }
      place = n;
    }
    return place;
  }

  // Where the header has no more names than there are columns, an unknown one is taken by its
  // place.
  [[nodiscard]] std::size_t place_by_order(std::size_t column) const {
    std::vector<std::size_t> named;
    for (std::size_t n = 0; n < header_.names.size(); ++n) {
      if (!header_.names[n].empty()) named.push_back(n);
    }
    const auto is_taken = [&](std::size_t place) {
      return std::find(places_.begin(), places_.end(), place) != places_.end();
    };
    const TableColumn& wanted = columns_[column];
    if (wanted.is_only_named) return kNoPlace;
    if (column < named.size() && named.size() <= columns_.size() && !is_taken(named[column]) &&
        may_mean(header_.names[named[column]], wanted)) {
      return named[column];
    }
    if (wanted.filling && std::all_of(named.begin(), named.end(), is_taken)) return kNoPlace;
    refuse(header_.line_number,
           fmt::format("the header has no column {}, only: {:.200}", wanted.names.front(),
                       fmt::format("{}", fmt::join(header_.names, " "))));
  }

  // A row that the header does not fit is read by its order, if the header has the usual one.
  std::string unnamed_row(std::string_view line, std::size_t line_number) {
    Cells words;
    text_rows::split_into_words(without_comment(line), words);
    bool is_in_usual_order = !columns_.back().filling || words.size() >= header_.named_count();
    for (std::size_t n = 0; n < places_.size(); ++n) is_in_usual_order &= places_[n] == n;
    if (!is_in_usual_order) {
      refuse(line_number, fmt::format("its cells do not match the {} columns of the header",
                                      header_.names.size()));
    }
    const double first = words.empty() ? -1 : parse_number(words.front()).value_or(-1);
    if (unnamed_rows_++ == 0) first_row_number_ = first == 1.0 ? 1 : 0;
    if (words.size() == header_.named_count() + 1 &&
        first == static_cast<double>(first_row_number_ + counting_rows_)) {
      ++counting_rows_;
    }
    return std::string(line);
  }

  Header header_;
  std::span<const TableColumn> columns_;
  std::string file_name_;
  std::vector<std::size_t> places_;  // of each column among the header's cells
  std::size_t unnamed_rows_ = 0;
  std::size_t counting_rows_ = 0;  // of those, the ones that start with their own number
  std::size_t first_row_number_ = 0;
};

}  // namespace

std::optional<std::string> select_named_columns(std::string_view text,
                                                std::span<const TableColumn> columns,
                                                const std::string& file_name) {
  std::size_t line_number = 0;
  std::optional<Header> header = find_header(text, line_number, columns);
  if (!header) return std::nullopt;
  ColumnSelector selector(std::move(*header), columns, file_name);
  std::string selected(line_number, '\n');
  while (!text.empty()) {
    const std::string_view line = next_line(text);
    ++line_number;
    if (!is_blank_row(line)) selected += selector.row_from(line, line_number);
    selected += '\n';
  }
  selector.refuse_row_numbers();
  return selected;
}

}  // namespace braggbench
