#include "reports/regression_text.hpp"

#include <fmt/core.h>

#include "bench/change_points.hpp"
#include "reports/escape.hpp"
#include "reports/revisions.hpp"
#include "reports/text.hpp"

namespace braggbench {
namespace {

std::string interval_text(const Ratio& ratio) {
  return fmt::format("{:.3f} to {}", ratio.low,
                     ratio.high < 100 ? fmt::format("{:.3f}", ratio.high) : "over 100");
}

std::string comparison_line(const std::array<std::string_view, 7>& cells) {
  return trimmed_line(fmt::format("{} {:>9} {:>9} {:>7}  {:<17} {}",
                                  case_and_port_columns(cells[0], cells[1]), cells[2], cells[3],
                                  cells[4], cells[5], cells[6]));
}

std::string comparison_row(const ComparedResult& pair) {
  const Result& result = pair.next != nullptr ? *pair.next : *pair.base;
  const auto time_of = [](const Result* side) {
    return side == nullptr ? "" : median_time(side->timing.main_seconds());
  };
  std::string row = comparison_line({result.case_name, target_name(result), time_of(pair.base),
                                     time_of(pair.next),
                                     pair.ratio ? fmt::format("{:.3f}", pair.ratio->estimate) : "",
                                     pair.ratio ? interval_text(*pair.ratio) : "",
                                     kFindingNames.at(static_cast<std::size_t>(pair.finding))});
  for (const std::string& note : pair.notes) row += indented_line(note);
  return row;
}

std::string count_of_findings(const Comparison& comparison) {
  std::string text;
  for (std::size_t n = 0; n < kFindingNames.size(); ++n) {
    if (const std::size_t count = comparison.count(static_cast<Finding>(n)); count > 0)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, kFindingNames.at(n));
  }
  return text.empty() ? "no results" : text;
}

std::string history_line(const std::array<std::string_view, 5>& cells) {
  return trimmed_line(fmt::format("{} {:>5} {:>9}  {}", case_and_port_columns(cells[0], cells[1]),
                                  cells[2], cells[3], cells[4]));
}

std::string change_lines(const ChangePoint& change, const Run& run) {
  const std::string commits = commit_range(change.old_commit, change.new_commit);
  std::string lines = indented_line(fmt::format(
      "{}  change of {}, {}", run.started, percent_change_with_interval(change.ratio), commits));
  for (const std::string& difference : change.also_changed)
    lines += indented_line("    also " + difference);
  if (change.accepted)
    lines +=
        indented_line("    accepted" + (change.accepted->empty() ? "" : ": " + *change.accepted));
  return lines;
}

std::string series_rows(const Series& series, std::span<const Run> runs) {
  const auto run_at = [&](std::size_t point) -> const Run& {
    return runs[series.points[point].run];
  };
  const auto commit_of = [&](const Run& run) { return revision_of(run, series.port); };
  std::string rows =
      history_line({series.case_name, target_name(series.port, series.variant),
                    std::to_string(series.points.size()),
                    series.segments.empty() ? "" : time_text(series.segments.back().last_seconds),
                    standing_of(series)});
  if (series.basis && series.basis != TimeBasis::kernel)
    rows += indented_line(label_of(*series.basis));
  for (std::size_t n = 0; n < series.segments.size(); ++n) {
    const HistorySegment& segment = series.segments[n];
    const Run& first = run_at(segment.first);
    const Run& last = run_at(segment.last);
    if (n > 0) rows += change_lines(series.changes[n - 1], first);
    if (!segment.drifts()) continue;
    rows += indented_line(fmt::format("{}  drift of {} over {} runs, commits {}..{}", first.started,
                                      percent_change(segment.last_seconds / segment.first_seconds),
                                      segment.last - segment.first + 1, commit_of(first),
                                      commit_of(last)));
  }
  if (series.unconfirmed) {
    const std::size_t first = series.points.size() - series.unconfirmed->runs;
    rows += indented_line(
        fmt::format("{}  unconfirmed change of {}, {}", run_at(first).started,
                    percent_change(series.unconfirmed->ratio),
                    commit_range(commit_of(run_at(first - 1)), commit_of(run_at(first)))));
  }
  if (series.lowered) {
    const Run& run = run_at(*series.lowered);
    rows += indented_line(
        fmt::format("{}  in a lower class since commit {}", run.started, commit_of(run)));
  }
  if (series.vanished_run) {
    const Run& run = runs[*series.vanished_run];
    rows += indented_line(
        fmt::format("{}  unsupported or unavailable since commit {}", run.started, commit_of(run)));
  }
  if (series.failed_runs.empty()) return rows;
  const Run& last_failure = runs[series.failed_runs.back()];
  return rows + indented_line(fmt::format("{}  the last of {} failed runs, commit {}",
                                          last_failure.started, series.failed_runs.size(),
                                          commit_of(last_failure)));
}

}  // namespace

std::string standing_of(const Series& series) {
  if (series.is_retired) return "retired";
  if (!series.is_current) return series.has_other_basis ? "earlier kind of time" : "earlier inputs";
  if (series.vanished_run) return "vanished";
  if (series.fails_now) return "fails";
  if (series.lowered) {
    return fmt::format("lower class: {}", name_of(*series.points.at(*series.lowered).precision));
  }
  const std::string since = series.baseline ? "its baseline" : "its best";
  if (series.has_regressed) {
    return fmt::format("slower{}: {} from {}", series.is_end_to_end ? " end to end" : "",
                       percent_change(series.slowdown), since);
  }
  if (const std::optional<UnconfirmedChange>& change = series.unconfirmed) {
    return fmt::format("unconfirmed: {} in the last {}", percent_change(change->ratio),
                       change->runs == 1 ? "run" : fmt::format("{} runs", change->runs));
  }
  if (series.baseline) return fmt::format("{} from {}", percent_change(series.slowdown), since);
  if (series.points.size() < 2 * kShortestLevel) return "too few runs";
  return series.changes.empty() && !series.segments.front().drifts() ? "steady" : "";
}

std::string comparison_text(const Comparison& comparison) {
  std::string text;
  for (const std::string& difference : comparison.differences)
    text += "different " + printable(difference) + "\n";
  if (!text.empty()) text += "\n";
  text += comparison_line({"case", "port", "base", "new", "ratio", "interval", "finding"});
  for (const ComparedResult& pair : comparison.results) text += comparison_row(pair);
  return text + fmt::format("\n{} ({}; least effect {:g}%; {:g}% confidence for all together)\n",
                            count_of_findings(comparison),
                            comparison.is_interleaved ? "interleaved" : "separate runs",
                            comparison.min_effect_percent, 100 * (1 - kFalseAlarmRisk));
}

std::string history_text(const History& history, std::span<const Run> runs) {
  std::string text;
  const std::string* machine = nullptr;
  std::size_t changes = 0;
  std::size_t regressions = 0;
  for (const Series& series : history.series) {
    if (machine == nullptr || *machine != series.machine) {
      text += fmt::format("{}{}\n{}", machine == nullptr ? "" : "\n", printable(series.machine),
                          history_line({"case", "port", "runs", "now", "standing"}));
      machine = &series.machine;
    }
    text += series_rows(series, runs);
    changes += series.changes.size();
    regressions += series.has_regressed ? 1 : 0;
  }
  return text + fmt::format("\nruns: {}, series: {}, change points: {}, open regressions: {}\n",
                            runs.size(), history.series.size(), changes, regressions);
}

}  // namespace braggbench
