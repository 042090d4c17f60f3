// Pieces of the HTML page. Everything that users wrote reaches it through `element`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "datasets/files.hpp"
#include "reports/text.hpp"

namespace braggbench::html {

// A file of reports/page, as a format string.
inline std::string page_part(const char* name) {
  return read_file(installation_root() / "share/braggbench/page" / name).content;
}

inline std::string element(std::string_view tag, std::string_view text,
                           std::string_view style = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag,
                     style.empty() ? "" : fmt::format(" class=\"{}\"", style), escape_markup(text));
}

inline std::string row_of(const std::vector<std::string>& texts, std::string_view tag = "td") {
  std::string row;
  for (const std::string& text : texts) row += element(tag, text);
  return "<tr>" + row + "</tr>\n";
}

// The attribute that hides a section with no rows.
inline std::string_view hidden_without(const std::string& rows) {
  return rows.empty() ? " hidden" : "";
}

std::string run_section(const Run& run);
// Empty unless several ports or processors were timed.
std::string study_section(std::span<const Run> runs);

}  // namespace braggbench::html
