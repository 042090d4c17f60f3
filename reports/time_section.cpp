#include <algorithm>
#include <map>

#include "reports/markup.hpp"
#include "reports/sections.hpp"
#include "reports/time_interval.hpp"

namespace braggbench::html {
namespace {

using CaseResults = std::vector<const Result*>;

std::string time_bar(const TimeInterval& time, double longest_s) {
  const auto percent = [&](double seconds) { return std::min(100.0, 100 * seconds / longest_s); };
  return fmt::format(R"(<div class="bar" style="--to:{:.1f}%;--low:{:.1f}%;--high:{:.1f}%"></div>)",
                     percent(time.median_s), percent(time.low_s), percent(time.high_s));
}

std::string interval_text(const TimeInterval& time) {
  if (time.repetitions < 2) return {};
  return fmt::format("{} \u2013 {}{}", time_text(time.low_s), time_text(time.high_s),
                     time.is_of_one_process ? "*" : "");
}

std::string disturbance_of(const Conditions& conditions) {
  if (conditions.throttled) return element("small", "throttled", "disturbed");
  return conditions.is_busy() ? element("small", "busy machine", "disturbed") : "";
}

std::string basis_of(const Timing& timing) {
  return timing.basis() == TimeBasis::kernel
             ? ""
             : element("small", label_of(timing.basis()), "disturbed");
}

std::string case_rows(const CaseResults& results) {
  constexpr double kRoomForWhiskers = 1.15;
  double longest_s = 1e-9;
  for (const Result* result : results) {
    if (const auto time = interval_of(result->timing))
      longest_s = std::max(longest_s, kRoomForWhiskers * time->median_s);
  }
  std::string html = "<tbody class=\"named\">";
  for (const Result* result : results) {
    const ResultCells cells(*result);
    const std::optional<TimeInterval> time = interval_of(result->timing);
    html += fmt::format(
        "<tr>{}<td>{}{}</td><td>{}</td>{}</tr>\n", element("td", result->case_name),
        escape_markup(cells.target), basis_of(result->timing) + disturbance_of(result->conditions),
        time ? time_bar(*time, longest_s) : "",
        cells_of({cells.kernel_time, time ? interval_text(*time) : "", cells.end_to_end_time,
                  cells.nominal_rate, cells.limit, cells.rel_l2,
                  cells.coverage.empty()
                      ? cells.checked
                      : fmt::format("all, {} by the reference", result->verdict.checked)}));
  }
  return html + "</tbody>\n";
}

std::string times_of_suites(const Run& run, bool quick) {
  std::vector<CaseResults> cases;
  std::map<std::string, std::size_t> numbers;
  bool is_timed = false;
  for (const Result& result : run.results) {
    if (result.verdict.status != Status::pass || is_only_quick(result) != quick) continue;
    const auto [number, is_new] = numbers.try_emplace(result.case_name, cases.size());
    if (is_new) cases.emplace_back();
    cases[number->second].push_back(&result);
    is_timed = is_timed || !result.timing.main_seconds().empty();
  }
  std::string rows;
  for (const CaseResults& results : cases) rows += case_rows(results);
  if (rows.empty()) return {};
  return filled("times.html", fmt::arg("rows", rows),
                fmt::arg("untimed", is_timed ? "" : " untimed"));
}

}  // namespace

std::string time_section(const Run& run) {
  std::string html = times_of_suites(run, false);
  if (const std::string quick = times_of_suites(run, true); !quick.empty()) {
    html +=
        "<details><summary>The quick suite, whose cases are too small for times to say much"
        "</summary>\n" +
        quick + "</details>\n";
  }
  return html;
}

}  // namespace braggbench::html
