// A run as a file. docs/files.md describes them.
#pragma once

#include <string>

#include "bench/run.hpp"

namespace braggbench {

std::string result_json(const Run& run);
std::string junit_xml(const Run& run);
// One file that needs no network.
std::string html_page(const Run& run);

}  // namespace braggbench
