// A series of times as SVG, of a size that does not grow with the series.
#pragma once

#include <span>
#include <string>

#include "reports/history.hpp"

namespace braggbench::html {

// The runs are those that were analysed. The series must span two of them.
std::string history_plot(const Series& series, std::span<const Run> runs);

}  // namespace braggbench::html
