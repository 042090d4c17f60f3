// A series of times as SVG, of a size that does not grow with the series.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "reports/markup.hpp"
#include "reports/plots.hpp"
#include "reports/revisions.hpp"

namespace braggbench::html {
namespace {

constexpr int kPlotLeft = 62;
constexpr int kPlotRight = 394;
constexpr int kPlotTop = 10;
constexpr int kPlotBottom = 112;
constexpr int kColumnWidth = 3;
constexpr std::size_t kMostDotsOfASeries = 30;
constexpr std::size_t kMostChangesDrawn = 20;

// Runs go to the right in the series' order, and times up by their logarithm.
class SeriesAxes {
 public:
  explicit SeriesAxes(const Series& series)
      : first_run(series.runs.front()), last_run(series.runs.back()) {
    for (const std::size_t run : series.runs) places_.try_emplace(run, places_.size());
    for (const HistoryPoint& point : series.points) {
      least_log_ = std::min(least_log_, log_seconds(point.seconds));
      most_log_ = std::max(most_log_, log_seconds(point.seconds));
    }
    // So that a steady series looks steady.
    constexpr double kLeastLogRange = 0.25;
    const double margin = std::max(0.0, kLeastLogRange - (most_log_ - least_log_)) / 2;
    least_log_ -= margin;
    most_log_ += margin;
  }

  [[nodiscard]] long x(std::size_t run) const {
    const auto runs = static_cast<double>(std::max<std::size_t>(places_.size() - 1, 1));
    return kPlotLeft + std::lround(places_.at(run) / runs * (kPlotRight - kPlotLeft));
  }
  [[nodiscard]] long column(std::size_t run) const {
    return x(run) - (x(run) - kPlotLeft) % kColumnWidth;
  }
  [[nodiscard]] long y(double seconds) const {
    const double share = (log_seconds(seconds) - least_log_) / (most_log_ - least_log_);
    return kPlotBottom - std::lround(std::clamp(share, 0.0, 1.0) * (kPlotBottom - kPlotTop));
  }
  [[nodiscard]] double seconds_at(double share) const {
    return std::exp(least_log_ + share * (most_log_ - least_log_));
  }

  std::size_t first_run;
  std::size_t last_run;

 private:
  std::map<std::size_t, std::size_t> places_;  // by run
  double least_log_ = INFINITY;
  double most_log_ = -INFINITY;
};

std::string svg_path(const char* style, const std::string& steps) {
  return steps.empty() ? "" : fmt::format(R"(<path class="{}" d="{}"/>)", style, steps);
}

std::string time_labels(const SeriesAxes& axes) {
  std::string svg;
  for (const double share : {0.0, 0.5, 1.0}) {
    const double seconds = axes.seconds_at(share);
    svg += svg_path("axis", fmt::format("M{} {}H{}", kPlotLeft, axes.y(seconds), kPlotRight));
    svg += fmt::format(R"(<text class="end" x="{}" y="{}">{}</text>)", kPlotLeft - 6,
                       axes.y(seconds) + 4, time_text(seconds));
  }
  return svg;
}

std::string date_labels(const SeriesAxes& axes, std::span<const Run> runs) {
  const auto date = [&](std::size_t run) { return escape_markup(date_of(runs[run])); };
  return fmt::format(
      R"(<text x="{0}" y="{2}">{3}</text><text class="end" x="{1}" y="{2}">{4}</text>)", kPlotLeft,
      kPlotRight, kPlotBottom + 22, date(axes.first_run), date(axes.last_run));
}

std::string run_dots(const Series& series, const SeriesAxes& axes, std::span<const Run> runs) {
  std::string line;
  std::string dots;
  for (const HistoryPoint& point : series.points) {
    const Run& run = runs[point.run];
    line += fmt::format(" {} {}", axes.x(point.run), axes.y(point.seconds));
    dots += fmt::format(
        R"(<circle cx="{}" cy="{}" r="2.5">{}</circle>)", axes.x(point.run), axes.y(point.seconds),
        element("title", fmt::format("{} at {}, commit {}", time_text(point.seconds), run.started,
                                     revision_of(run, series.port))));
  }
  return svg_path("trace", "M" + line) + dots;
}

std::string run_band(const Series& series, const SeriesAxes& axes) {
  std::map<long, std::vector<double>> columns;
  for (const HistoryPoint& point : series.points)
    columns[axes.column(point.run)].push_back(point.seconds);
  std::string upper;
  std::string lower;
  std::string middle;
  for (const auto& [x, seconds] : columns) {
    const auto [least, most] = std::minmax_element(seconds.begin(), seconds.end());
    upper += fmt::format(" {} {}", x, axes.y(*most));
    lower.insert(0, fmt::format(" {} {}", x, axes.y(*least)));
    middle += fmt::format(" {} {}", x, axes.y(median(seconds)));
  }
  return svg_path("band", "M" + upper + lower) + svg_path("trace", "M" + middle);
}

template <class T>
std::span<const T> last_of(const std::vector<T>& list, std::size_t count) {
  return std::span(list).last(std::min(count, list.size()));
}

std::string levels_and_changes(const Series& series, const SeriesAxes& axes) {
  const auto x = [&](std::size_t point) { return axes.x(series.points.at(point).run); };
  std::string levels;
  for (const HistorySegment& segment : last_of(series.segments, kMostChangesDrawn + 1)) {
    levels += fmt::format("M{} {}L{} {}", x(segment.first), axes.y(segment.first_seconds),
                          x(segment.last), axes.y(segment.last_seconds));
  }
  std::string changes;
  for (const ChangePoint& change : last_of(series.changes, kMostChangesDrawn)) {
    changes += fmt::format("M{} {}V{}", (x(change.point - 1) + x(change.point)) / 2, kPlotTop - 6,
                           kPlotBottom);
  }
  return svg_path("fit", levels) + svg_path("change", changes);
}

std::string failure_ticks(const Series& series, const SeriesAxes& axes) {
  std::set<long> columns;
  for (const std::size_t run : series.failed_runs) columns.insert(axes.column(run));
  std::string ticks;
  for (const long x : columns) ticks += fmt::format("M{} {}v7", x, kPlotBottom + 2);
  return svg_path("failed", ticks);
}

}  // namespace

std::string history_plot(const Series& series, std::span<const Run> runs) {
  const SeriesAxes axes(series);
  std::string svg = date_labels(axes, runs) + failure_ticks(series, axes);
  if (!series.points.empty()) {
    svg += time_labels(axes);
    svg += series.points.size() > kMostDotsOfASeries ? run_band(series, axes)
                                                     : run_dots(series, axes, runs);
    svg += levels_and_changes(series, axes);
  }
  return R"(<svg viewBox="0 0 400 138">)" + svg + "</svg>";
}

}  // namespace braggbench::html
