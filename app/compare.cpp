#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "reports/regression_text.hpp"
#include "reports/result_reader.hpp"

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

}  // namespace braggbench::app
