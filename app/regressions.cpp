// `compare` and `history`, which look for regressions in result files.
#include <algorithm>

#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "reports/regression_text.hpp"
#include "reports/result_reader.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {

int report_comparison(const Run& base, const Run& next, double min_effect_percent) {
  const Comparison comparison = compare_runs(base, next, min_effect_percent);
  fmt::print("{}", comparison_text(comparison));
  if (comparison.has_regression()) return kDisagreement;
  if (comparison.has_common_ground()) return kSuccess;
  say("nothing was compared: no result passed twice on the same inputs");
  return kNothingChecked;
}

int compare(const CompareArguments& arguments) {
  const Run base = read_result(read_file(arguments.base_file));
  const Run next = read_result(read_file(arguments.new_file));
  return report_comparison(base, next, arguments.min_effect_percent);
}

int history(const HistoryArguments& arguments) {
  if (!std::filesystem::is_directory(arguments.folder))
    reject("{} is not a folder of result files", arguments.folder);
  const Baselines baselines = arguments.baselines_file.empty()
                                  ? baselines_in(arguments.folder)
                                  : read_baselines(read_file(arguments.baselines_file));
  const std::vector<Run> runs = read_results({arguments.folder}, say, OnNewerFormat::refuse);
  const History found = analyse_history(runs, baselines, arguments.min_effect_percent);
  say_warnings(found.warnings);
  fmt::print("{}", history_text(found, runs));
  if (found.series.empty()) {
    say("no run in the folder has timed anything");
    return kNothingChecked;
  }
  const auto has_regressed = [](const Series& series) { return series.has_regressed; };
  return std::any_of(found.series.begin(), found.series.end(), has_regressed) ? kDisagreement
                                                                              : kSuccess;
}

}  // namespace braggbench::app
