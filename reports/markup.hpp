// Pieces of the HTML page. Everything that users wrote reaches it through `escape_markup`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "reports/escape.hpp"
#include "reports/text.hpp"
#include "support/files.hpp"

namespace braggbench::html {

// A file of reports/page.
inline std::string page_part(const char* name) {
  return read_file(installation_root() / "share/braggbench/page" / name).content;
}

// The same, with markup in the place of each {name}. fmt 12.2 finds no name in a const argument.
template <class... NamedArguments>
std::string filled(const char* name, NamedArguments... markup) {
  return fmt::vformat(page_part(name), fmt::make_format_args(markup...));
}

inline std::string element(std::string_view tag, std::string_view text,
                           std::string_view style = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag,
                     style.empty() ? "" : fmt::format(" class=\"{}\"", style), escape_markup(text));
}

inline std::string cells_of(const std::vector<std::string>& texts, std::string_view tag = "td") {
  std::string cells;
  for (const std::string& text : texts) cells += element(tag, text);
  return cells;
}

inline std::string row_of(const std::vector<std::string>& texts, std::string_view tag = "td") {
  return "<tr>" + cells_of(texts, tag) + "</tr>\n";
}

// The attribute that hides a part with no rows.
inline std::string_view hidden_without(const std::string& rows) {
  return rows.empty() ? " hidden" : "";
}

}  // namespace braggbench::html
