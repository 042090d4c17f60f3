// The commands that read result files. Each returns the program's exit status.
#pragma once

#include <string>
#include <vector>

#include "bench/run.hpp"

namespace braggbench::app {

struct CompareArguments {
  std::string base_file;
  std::string new_file;
  double min_effect_percent = kDefaultMinEffectPercent;
};

struct HistoryArguments {
  std::string folder;
  std::string baselines_file;
  double min_effect_percent = kDefaultMinEffectPercent;
};

int compare(const CompareArguments& arguments);
int history(const HistoryArguments& arguments);
// Prints the comparison, for `compare` and for `bench --base`.
int report_comparison(const Run& base, const Run& next, double min_effect_percent);

struct ReportArguments {
  std::vector<std::string> results;
  std::string out_file;
};

int report(const ReportArguments& arguments);

}  // namespace braggbench::app
