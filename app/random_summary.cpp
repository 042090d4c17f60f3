#include "app/random_summary.hpp"

#include <fmt/core.h>

#include "reports/escape.hpp"
#include "reports/text.hpp"

namespace braggbench::app {

void RandomSummary::operator()(const Target& target, Judge& judge, const Validation& validation,
                               const Result& result) {
  if (!is_random(result)) return;
  Row& row = rows_[{result.kernel, target_name(result)}];
  if (is_failure(validation.verdict.status)) ++row.failed;
  if (validation.verdict.status != Status::pass) return;
  ++row.passed;
  row.is_judged_by_rules = judge.oracle(0).rules.has_value();
  const Candidate candidate = candidate_of(target, validation.outputs);
  for (std::size_t output = 0; output < candidate.outputs.size(); ++output)
    judge.compare(candidate, output, [&](const CheckedElement& one) { row.tightness.add(one); });
}

std::string RandomSummary::table() const {
  if (rows_.empty()) return {};
  constexpr std::string_view kRow = "{:<16} {:<24} {:>6} {:>6} {:>10} {:>10} {:>10} {:>10}\n";
  std::string text = fmt::format("{:>98}\n", "relative error caught in one element") +
                     fmt::format(kRow, "random problems", "port", "passed", "failed", "bound used",
                                 "at best", "in half", "in 99%");
  for (const auto& [names, row] : rows_) {
    const Tightness& tightness = row.tightness;
    const auto figure = [&, has_bounds = row.passed > 0 &&
                                         !row.is_judged_by_rules](double value) -> std::string {
      if (!has_bounds) return "";
      return tightness.is_all_exact() ? "exact" : fmt::format("{:.2g}", value);
    };
    text += fmt::format(kRow, names.first, printable(names.second), row.passed, row.failed,
                        figure(tightness.most_bound_used()), figure(tightness.error_caught_in(0)),
                        figure(tightness.error_caught_in(0.5)),
                        figure(tightness.error_caught_in(0.99)));
  }
  return text;
}

}  // namespace braggbench::app
