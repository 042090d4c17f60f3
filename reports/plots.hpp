// The page's plots, as SVG.
#pragma once

#include <span>
#include <string>

#include "reports/history.hpp"
#include "reports/study.hpp"

namespace braggbench::html {

// The runs are those that were analysed. The series must span two of them.
std::string history_plot(const Series& series, std::span<const Run> runs);

// Speed against accuracy, in one figure for each processor.
std::string accuracy_plots(const Study& study);

}  // namespace braggbench::html
