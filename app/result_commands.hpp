// The commands that read result files. Each returns the program's exit status.
#pragma once

#include <string>
#include <vector>

namespace braggbench::app {

struct ReportArguments {
  std::vector<std::string> results;
  std::string out_file;
};

int report(const ReportArguments& arguments);

}  // namespace braggbench::app
