#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/markup.hpp"
#include "reports/plots.hpp"
#include "reports/regression_text.hpp"
#include "reports/sections.hpp"

namespace braggbench::html {
namespace {

constexpr std::size_t kMostCharts = 150;
constexpr std::size_t kMostEventsListed = 4;

// In the order of the page.
enum class Concern { regressed, eventful, steady, retired };

Concern concern_of(const Series& series) {
  if (series.has_regressed) return Concern::regressed;
  if (!series.is_current) return Concern::retired;
  const bool drifts = std::any_of(series.segments.begin(), series.segments.end(),
                                  [](const HistorySegment& segment) { return segment.drifts(); });
  return drifts || series.unconfirmed || !series.changes.empty() || !series.failed_runs.empty()
             ? Concern::eventful
             : Concern::steady;
}

std::string what_is_timed(const Series& series) {
  const std::string label =
      series.is_end_to_end ? "end to end" : label_of(series.basis.value_or(TimeBasis::kernel));
  return label.empty() ? "" : " \u00B7 " + label;
}

std::string change_words(const ChangePoint& change, const Run& first_after) {
  std::string text =
      fmt::format("{} on {}, {}", percent_change_with_interval(change.ratio), date_of(first_after),
                  commit_range(change.old_commit, change.new_commit));
  if (!change.also_changed.empty())
    text += fmt::format(". Also changed: {}", fmt::join(change.also_changed, "; "));
  if (change.accepted)
    text += change.accepted->empty() ? ". Accepted" : ". Accepted: " + *change.accepted;
  return text;
}

// Newest first.
std::string event_list(const Series& series, std::span<const Run> runs) {
  const auto run_at = [&](std::size_t point) -> const Run& {
    return runs[series.points.at(point).run];
  };
  std::vector<std::pair<std::size_t, std::string>> events;
  events.reserve(series.changes.size() + series.segments.size());
  for (const ChangePoint& change : series.changes)
    events.emplace_back(change.point, change_words(change, run_at(change.point)));
  for (const HistorySegment& segment : series.segments) {
    if (!segment.drifts()) continue;
    events.emplace_back(segment.last,
                        fmt::format("Drift of {} from {} to {}",
                                    percent_change(segment.last_seconds / segment.first_seconds),
                                    date_of(run_at(segment.first)), date_of(run_at(segment.last))));
  }
  std::sort(events.rbegin(), events.rend());
  std::string html;
  for (std::size_t n = 0; n < std::min(events.size(), kMostEventsListed); ++n)
    html += element("li", events[n].second);
  if (events.size() > kMostEventsListed)
    html += element("li", fmt::format("and {} earlier", events.size() - kMostEventsListed));
  return html.empty() ? "" : "<ul>" + html + "</ul>";
}

std::string series_badge(const Series& series) {
  if (!series.is_current) return element("span", standing_of(series), "summary unavailable");
  if (!series.has_regressed && series.unconfirmed)
    return element("span", standing_of(series), "summary unavailable");
  if (!series.has_regressed) return {};
  if (series.lowered) return element("span", "lower class", "summary fail");
  if (series.vanished_run) return element("span", "vanished", "summary fail");
  return element("span", series.fails_now ? "fails" : percent_change(series.slowdown),
                 "summary fail");
}

std::string series_chart(const Series& series, std::span<const Run> runs) {
  const std::string target = target_name(series.port, series.variant);
  const std::string runs_text =
      fmt::format("{} \u00B7 {} runs{}", series.machine,
                  series.points.size() + series.failed_runs.size(), what_is_timed(series));
  return fmt::format(
      "<figure class=\"chart named\"><figcaption>{}{}<br>{}</figcaption>{}{}</figure>\n",
      series_badge(series), element("strong", series.case_name + " on " + target),
      element("span", runs_text, "context"), history_plot(series, runs), event_list(series, runs));
}

}  // namespace

std::string regression_notice(const History& history) {
  constexpr std::size_t kMostNamed = 5;
  std::string named;
  std::size_t count = 0;
  for (const Series& series : history.series) {
    if (!series.has_regressed || ++count > kMostNamed) continue;
    named += element("li", fmt::format("{} on {}, {}: {}", series.case_name,
                                       target_name(series.port, series.variant), series.machine,
                                       standing_of(series)));
  }
  if (count == 0) return {};
  if (count > kMostNamed) named += element("li", fmt::format("and {} more", count - kMostNamed));
  return filled("regressions.html", fmt::arg("count", count),
                fmt::arg("plural", count == 1 ? "" : "s"), fmt::arg("named", named));
}

std::string history_section(History history, std::span<const Run> runs) {
  std::vector<Series>& all = history.series;
  std::erase_if(all, [](const Series& one) { return one.runs.size() < 2 && !one.vanished_run; });
  if (all.empty()) return {};
  std::stable_sort(all.begin(), all.end(),
                   [](const Series& a, const Series& b) { return concern_of(a) < concern_of(b); });
  std::string eventful;
  std::string steady;
  for (const Series& series : std::span(all).first(std::min(all.size(), kMostCharts)))
    (concern_of(series) < Concern::steady ? eventful : steady) += series_chart(series, runs);

  const auto count = [&](Concern concern) {
    return std::count_if(all.begin(), all.end(),
                         [&](const Series& series) { return concern_of(series) == concern; });
  };
  std::string counts =
      fmt::format("Of {} series in {} runs, {} regressed and {} more changed.", all.size(),
                  runs.size(), count(Concern::regressed), count(Concern::eventful));
  if (all.size() > kMostCharts)
    counts +=
        fmt::format(" The first {} are drawn; braggbench history reports on all.", kMostCharts);
  for (const std::string& warning : history.warnings) counts += " Warning: " + warning;
  return filled("history.html", fmt::arg("counts", escape_markup(counts)),
                fmt::arg("eventful", eventful), fmt::arg("steady", steady),
                fmt::arg("steady_attribute", eventful.empty() ? " open" : hidden_without(steady)));
}

}  // namespace braggbench::html
