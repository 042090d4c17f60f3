#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "reports/regression_text.hpp"
#include "reports/result_reader.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {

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
