// Speed against accuracy, as SVG.
#pragma once

#include <string>

#include "reports/study.hpp"

namespace braggbench::html {

// One figure for each processor.
std::string accuracy_plots(const Study& study);

}  // namespace braggbench::html
