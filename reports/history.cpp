#include "reports/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "bench/change_points.hpp"
#include "reports/differences.hpp"
#include "reports/revisions.hpp"

namespace braggbench {
namespace {

// The series of one variant on one machine: one for each input hash and basis of time, the latest
// last.
Series& series_for(std::vector<Series>& of_variant, const Run& run, const Result& result) {
  const auto found = std::find_if(of_variant.begin(), of_variant.end(), [&](const Series& series) {
    return series.input_hash == result.input_hash &&
           (!series.basis || result.timing.main_seconds().empty() ||
            series.basis == result.timing.basis());
  });
  if (found != of_variant.end()) {
    std::rotate(found, found + 1, of_variant.end());
    return of_variant.back();
  }
  // A port that crashes on being opened never sees the inputs.
  if (result.input_hash.empty() && is_failure(result.verdict.status) && !of_variant.empty())
    return of_variant.back();
  Series& series = of_variant.emplace_back();
  series.machine = run.machine.label;
  series.case_name = result.case_name;
  series.port = result.port;
  series.variant = result.variant;
  series.input_hash = result.input_hash;
  return series;
}

void add_result(std::vector<Series>& of_variant, std::span<const Run> runs, std::size_t run,
                const Result& result) {
  const bool failed = is_failure(result.verdict.status);
  if (!of_variant.empty()) of_variant.back().is_retired = result.is(Expectation::excused);
  if (result.is(Expectation::excused)) return;
  if (!failed && result.verdict.status != Status::pass) {
    if (!of_variant.empty() && !of_variant.back().vanished_run)
      of_variant.back().vanished_run = run;
    return;
  }
  Series& series = series_for(of_variant, runs[run], result);
  series.fails_now = failed;
  series.vanished_run.reset();
  if (failed) series.failed_runs.push_back(run);
  const Timing& timing = result.timing;
  if (failed || !timing.main_seconds().empty()) series.runs.push_back(run);
  if (failed || timing.main_seconds().empty()) return;
  series.basis = timing.basis();
  const double seconds = median(timing.main_seconds());
  series.points.push_back(
      {run, seconds,
       timing.end_to_end_seconds.empty() ? seconds : median(timing.end_to_end_seconds),
       result.precision});
}

std::vector<Series> gather_series(std::span<const Run> runs) {
  using Name = std::string_view;
  using PlacedResult = std::pair<RevisionOrder::Place, const Result*>;
  std::map<std::tuple<Name, Name, Name, Name>, std::vector<PlacedResult>> by_variant;
  std::map<std::pair<Name, Name>, std::size_t> last_run_of_case;
  const RevisionOrder order(runs);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    for (const Result& result : runs[n].results) {
      const Name machine = runs[n].machine.label;
      by_variant[{machine, result.case_name, result.port, result.variant}].emplace_back(
          order.place(n, result.port), &result);
      last_run_of_case[{machine, result.case_name}] = n;
    }
  }
  std::vector<Series> all;
  for (auto& [name, results] : by_variant) {
    std::sort(results.begin(), results.end());
    std::vector<Series> of_variant;
    for (const auto& [place, result] : results) add_result(of_variant, runs, place.second, *result);
    for (Series& series : of_variant) {
      series.is_current = &series == &of_variant.back();
      series.has_other_basis =
          !series.is_current && series.input_hash == of_variant.back().input_hash;
      // A port that cannot be loaded states no names, so its later passes join another series.
      series.is_retired |=
          series.variant.empty() && series.fails_now &&
          series.failed_runs.back() < last_run_of_case.at({series.machine, series.case_name});
      if (!series.points.empty() || !series.failed_runs.empty()) all.push_back(std::move(series));
    }
  }
  return all;
}

// Either may be abbreviated, but not to under the 7 digits that git prints.
bool is_same_commit(const std::string& a, const std::string& b) {
  return a == b || (std::min(a.size(), b.size()) >= 7 && (a.starts_with(b) || b.starts_with(a)));
}

bool is_marked(const CommitMark& mark, const Series& series, const Run& run) {
  const auto fits = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || wanted == name;
  };
  return fits(mark.machine, series.machine) && fits(mark.case_name, series.case_name) &&
         fits(mark.port, series.port) && fits(mark.variant, series.variant) &&
         (is_same_commit(mark.commit, run.commit) ||
          is_same_commit(mark.commit, revision_of(run, series.port)));
}

double slowdown_of(const Series& series) {
  const std::size_t start = series.baseline.value_or(0);
  double slowdown = 1;
  const auto apply = [&](double ratio) {
    slowdown = series.baseline ? slowdown * ratio : std::max(slowdown * ratio, 1.0);
  };
  for (std::size_t n = 0; n < series.segments.size(); ++n) {
    const HistorySegment& segment = series.segments[n];
    if (segment.first > start && !series.changes[n - 1].accepted)
      apply(series.changes[n - 1].ratio.estimate);
    if (!segment.drifts() || segment.last <= start) continue;
    const double share = static_cast<double>(segment.last - std::max(segment.first, start)) /
                         static_cast<double>(segment.last - segment.first);
    apply(std::pow(segment.last_seconds / segment.first_seconds, share));
  }
  return slowdown;
}

Series end_to_end_of(Series series) {
  series.is_end_to_end = true;
  for (HistoryPoint& point : series.points) point.seconds = point.end_to_end_seconds;
  return series;
}

class HistoryAnalysis {
 public:
  HistoryAnalysis(std::span<const Run> runs, const Baselines& baselines, double min_effect_percent)
      : runs_(runs), baselines_(baselines), least_ratio_(1 + min_effect_percent / 100) {}

  void analyse(Series& series, double risk) {
    std::vector<double> logs(series.points.size());
    for (std::size_t n = 0; n < logs.size(); ++n) logs[n] = log_seconds(series.points[n].seconds);
    const Segmentation found = segment_series(logs, std::log(least_ratio_), risk);
    for (const LevelStep& step : found.steps) series.changes.push_back(change_at(series, step));
    for (const LevelStretch& stretch : found.stretches) {
      series.segments.push_back({stretch.first, stretch.last, std::exp(stretch.first_level),
                                 std::exp(stretch.last_level)});
    }
    for (const CommitMark& mark : baselines_.baselines) place_baseline(mark, series);
    series.slowdown = slowdown_of(series);
    find_unconfirmed_change(logs, series);
    find_lowered_class(series);
    retire_if_accepted(series);
    series.is_current = series.is_current && !series.is_retired;
    series.has_regressed = series.is_current && (series.fails_now || series.vanished_run ||
                                                 series.lowered || series.slowdown >= least_ratio_);
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> lines;
    for (const CommitMark& mark : baselines_.baselines) {
      if (!used_.contains(&mark))
        lines.push_back(fmt::format("the baseline {} fits no timed run", mark.commit));
    }
    for (const CommitMark& mark : baselines_.accepted) {
      if (!used_.contains(&mark))
        lines.push_back(fmt::format("the accepted commit {} fits no change point", mark.commit));
    }
    return lines;
  }

 private:
  ChangePoint change_at(const Series& series, const LevelStep& step) {
    const Run& before = runs_[series.points[step.first - 1].run];
    const Run& after = runs_[series.points[step.first].run];
    ChangePoint change{step.first,
                       step.size.ratio(kFalseAlarmRisk),
                       revision_of(before, series.port),
                       revision_of(after, series.port),
                       machine_differences(before, after),
                       {}};
    if (before.commit != after.commit && after.commit != change.new_commit) {
      change.also_changed.push_back(
          fmt::format("braggbench's commit: {} -> {}", before.commit, after.commit));
    }
    for (std::string& line : port_differences(before, after, series.port))
      change.also_changed.push_back(std::move(line));
    for (const CommitMark& mark : baselines_.accepted) {
      if (!is_marked(mark, series, after)) continue;
      change.accepted = mark.reason;
      used_.insert(&mark);
    }
    return change;
  }

  // Drift too carries the last points away from the others, but along its line.
  void find_unconfirmed_change(const std::vector<double>& logs, Series& series) const {
    if (series.segments.empty()) return;
    const HistorySegment& last = series.segments.back();
    const auto departure =
        find_departure(std::span(logs).subspan(last.first), std::log(least_ratio_));
    if (!departure || (last.drifts() && std::abs(logs.back() - std::log(last.last_seconds)) <
                                            std::abs(departure->size) / 4)) {
      return;
    }
    series.unconfirmed = {departure->count, std::exp(departure->size)};
  }

  void find_lowered_class(Series& series) {
    std::optional<Precision> best;
    for (std::size_t n = series.baseline.value_or(0); n < series.points.size(); ++n) {
      const std::optional<Precision> precision = series.points[n].precision;
      if (!precision) continue;
      if (!best || *precision <= *best || is_accepted(series, runs_[series.points[n].run])) {
        best = precision;
        series.lowered.reset();
      } else if (!series.lowered) {
        series.lowered = n;
      }
    }
  }

  bool is_accepted(const Series& series, const Run& run) {
    bool is_found = false;
    for (const CommitMark& mark : baselines_.accepted) {
      if (!is_marked(mark, series, run)) continue;
      is_found = true;
      used_.insert(&mark);
    }
    return is_found;
  }

  void retire_if_accepted(Series& series) {
    if (!series.vanished_run && !series.fails_now) return;
    const Run& end = runs_[series.vanished_run ? *series.vanished_run : series.failed_runs.back()];
    series.is_retired |= is_accepted(series, end);
  }

  // The commit's first run, since later ones may show a change of the machine.
  void place_baseline(const CommitMark& mark, Series& series) {
    for (std::size_t n = 0; n < series.points.size(); ++n) {
      if (!is_marked(mark, series, runs_[series.points[n].run])) continue;
      series.baseline = n;
      used_.insert(&mark);
      return;
    }
  }

  std::span<const Run> runs_;
  const Baselines& baselines_;
  double least_ratio_;
  std::set<const CommitMark*> used_;
};

}  // namespace

History analyse_history(std::span<const Run> runs, const Baselines& baselines,
                        double min_effect_percent) {
  std::vector<Series> all = gather_series(runs);
  HistoryAnalysis analysis(runs, baselines, min_effect_percent);
  const double risk = kFalseAlarmRisk / static_cast<double>(2 * all.size());
  std::vector<Series> listed;
  for (Series& series : all) {
    Series whole = end_to_end_of(series);
    analysis.analyse(series, risk);
    analysis.analyse(whole, risk);
    const bool has_moved_work = whole.has_regressed && !series.has_regressed;
    listed.push_back(std::move(series));
    if (has_moved_work) listed.push_back(std::move(whole));
  }
  return {std::move(listed), analysis.warnings()};
}

}  // namespace braggbench
