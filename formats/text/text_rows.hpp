// How one line of a text table is cut into words. docs/files.md gives the rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace braggbench::text_rows {

// As a spreadsheet, R or pandas writes it: #N/A, #DIV/0!, NA, null.
bool marks_missing_value(std::string_view word);

// Takes a line off the front of `text`, and returns it without its comment.
std::string_view take_line(std::string_view& text);

// Puts blanks between Fortran's columns (3I4, 2F8.2) where a digit touches the one before.
void part_index_columns(std::string& row);

// As in "0,25 3,5": no point, and a comma between digits where something else separates numbers.
bool may_have_decimal_commas(std::string_view row, std::size_t least_in_row);

// Such a row with points for its commas, if each number has at most one. Otherwise empty.
std::string with_decimal_points(std::string_view row);

// What the rows of a whole table say about a comma within a number.
struct DecimalMarks {
  bool has_point = false;
  bool has_sure_comma = false;  // as in 0,250 or 2,5; that in 2,500 may mark thousands
};
DecimalMarks decimal_marks_in(std::string_view text);

// Whether two numbers have more than one comma or semicolon between them.
bool has_empty_cell(std::string_view row);

void split_into_words(std::string_view row, std::vector<std::string_view>& words);

// A row with mistyped numbers is not a title: it must be reported, not passed over.
bool is_title(const std::vector<std::string_view>& words, std::size_t least_in_row);

}  // namespace braggbench::text_rows
