// A run as a file. docs/files.md describes them.
#pragma once

#include <span>
#include <string>

#include "bench/run.hpp"

namespace braggbench {

inline constexpr int kResultFormatVersion = 1;

std::string result_json(const Run& run);
std::string junit_xml(const Run& run);

// These take runs oldest first. docs/reports.md describes them.
std::string markdown_summary(std::span<const Run> runs);
// One file that needs no network.
std::string html_page(std::span<const Run> runs);
inline std::string html_page(const Run& run) { return html_page(std::span(&run, 1)); }

}  // namespace braggbench
