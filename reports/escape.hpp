// Users' text, made fit for a terminal or for markup.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace braggbench {

// Control characters and bytes that are not UTF-8 become U+FFFD; line breaks and tabs, blanks.
std::string printable(std::string_view text);

// For HTML and XML, in text and in attributes.
std::string escape_markup(std::string_view text);
std::string escape_markup_lines(const std::vector<std::string>& lines);

// For GitHub's and GitLab's Markdown, in a paragraph, a list or a table.
std::string escape_markdown(std::string_view text);

// Quoted, and after an apostrophe if a spreadsheet would take it for a formula.
std::string escape_csv(std::string_view text);

}  // namespace braggbench
