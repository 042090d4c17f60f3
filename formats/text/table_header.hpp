// Finds the columns of a text table by the names in its header. docs/files.md gives the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace braggbench {

// Names are in lower case, with only their letters and digits, and without what stands in brackets.
struct TableColumn {
  std::vector<std::string_view> names;  // the first is the usual one
  // Names of other quantities that people put in its place. They show that a line is a header.
  std::vector<std::string_view> other_quantities{};
  // Set if the column may be absent: the value that keeps its place when a later one is there.
  std::optional<std::string_view> filling{};
  bool is_only_named = false;  // then no column of another name is taken for it
};

inline std::vector<TableColumn> index_columns() {
  return {{{"h", "hf", "indexh"}}, {{"k", "kf", "indexk"}}, {{"l", "lf", "indexl"}}};
}

// The table with only these columns, in this order. Its lines keep their numbers, and those above
// the first row are blank. Nothing if the table has no header.
std::optional<std::string> select_named_columns(std::string_view text,
                                                std::span<const TableColumn> columns,
                                                const std::string& file_name);

}  // namespace braggbench
