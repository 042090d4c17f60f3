// The one reader of text files that hold rows of numbers.
//
// Numbers are separated by blanks, tabs or any of ",;:!", or by the sign of the next one. It passes
// over a byte-order mark, blank lines, comments after '#', quotes, and titles above the first row.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/files.hpp"

namespace braggbench {

// A whole word as a number, in any locale; Fortran's 1.0D+02 too. It may be NaN or infinite.
std::optional<double> parse_number(std::string_view word);

class TextTable {
 public:
  // `layout` describes a row, for error messages: "h k l F". The file must outlive the table.
  TextTable(const InputFile& file, std::string layout);

  // The next row's finite numbers, of which there must be `least` to `most`. Empty at the end.
  std::span<const double> next_row(std::size_t least, std::size_t most);

  // The same for rows that start with a word, which goes into `label`.
  std::span<const double> next_labelled_row(std::string& label, std::size_t count);

  // Throws an InputError that names the file and the current line.
  [[noreturn]] void reject_row(std::string_view cause) const;

 private:
  std::span<const double> read_row(std::size_t least, std::size_t most, std::string* label);
  std::string_view next_line();
  [[nodiscard]] bool is_title() const;

  const InputFile& file_;
  std::string layout_;
  std::string_view rest_;
  std::size_t line_number_ = 0;
  bool seen_a_row_ = false;
  std::vector<std::string_view> words_;
  std::vector<double> numbers_;
};

}  // namespace braggbench
