// The one reader of text files that hold rows of numbers. docs/files.md lists the forms it takes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/table_header.hpp"
#include "formats/text/text_rows.hpp"
#include "support/files.hpp"

namespace braggbench {

// A whole word as a number, in any locale; Fortran's 1.0D+02 too. It may be NaN or infinite.
std::optional<double> parse_number(std::string_view word);

class TextTable {
 public:
  // Indices may stand in Fortran's columns 3I4, with nothing between them.
  enum class RowStart { numbers, indices };

  // `layout` describes a row, for error messages: "h k l F". If the table has a header, its rows
  // come as the `columns`, in their order.
  TextTable(const InputFile& file, std::string layout, const std::vector<TableColumn>& columns = {},
            RowStart start = RowStart::numbers);
  TextTable(const TextTable&) = delete;
  TextTable& operator=(const TextTable&) = delete;

  // The next row's finite numbers, of which there must be `least` to `most`. Empty at the end.
  std::span<const double> next_row(std::size_t least, std::size_t most);

  // The same for rows that start with a word, which goes into `label`.
  std::span<const double> next_labelled_row(std::string& label, std::size_t count);

  // Throws an InputError that names the file and the current line.
  [[noreturn]] void reject_row(std::string_view cause) const;

 private:
  std::span<const double> read_row(std::size_t least, std::size_t most, std::string* label);
  void split_row(std::string* label);
  void refuse_empty_cells(std::size_t least, std::size_t most);
  void read_decimal_commas(std::size_t most, std::string* label);

  std::string name_;
  std::string layout_;
  RowStart start_;
  std::string text_;
  std::string_view rest_;  // of text_
  std::size_t line_number_ = 0;
  bool has_header_ = false;
  bool seen_a_row_ = false;
  std::size_t last_count_ = 0;  // of the numbers in the row before
  bool last_had_tab_gap_ = false;
  std::optional<text_rows::DecimalMarks> marks_;  // looked for at the first comma in doubt
  std::string row_;
  std::vector<std::string_view> words_;  // of row_
  std::vector<double> numbers_;
};

}  // namespace braggbench
