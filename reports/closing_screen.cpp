// What matters of a long run, on one screen of a terminal.
#include <algorithm>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "reports/escape.hpp"
#include "reports/table.hpp"
#include "reports/text.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kScreenLines = 22;
constexpr std::size_t kScreenColumns = 100;
constexpr std::size_t kMostPortLines = 6;
constexpr std::size_t kMostTroubleLines = 8;

using ScreenLines = std::vector<std::string>;

void add_at_most(ScreenLines& screen, const ScreenLines& lines, std::size_t most) {
  const std::size_t shown = lines.size() <= most ? lines.size() : most - 1;
  screen.insert(screen.end(), lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(shown));
  if (shown < lines.size()) screen.push_back(fmt::format("and {} more", lines.size() - shown));
}

ScreenLines port_lines(const Run& run) {
  std::map<std::string, Run> by_port;
  for (const Result& result : run.results) by_port[result.port].results.push_back(result);
  ScreenLines lines;
  for (const auto& [port, own] : by_port)
    lines.push_back(fmt::format("{:<16} {}", printable(port), summary_of(own)));
  return lines;
}

// Wrong answers come first, then shortfalls, then unexpected passes.
ScreenLines trouble_lines(const Run& run) {
  std::multimap<int, std::string> by_rank;
  for (const Result& result : run.results) {
    if (!result.fails_the_gate() && !result.is(Expectation::unexpected_pass)) continue;
    const bool has_failed = is_failure(result.verdict.status);
    const int rank = has_failed ? 0 : result.fails_the_gate() ? 1 : 2;
    by_rank.emplace(rank, printable(fmt::format("{} {}: {}", name_of(result.verdict.status),
                                                title_of(result), finding_of(result))));
  }
  ScreenLines lines;
  for (const auto& [rank, line] : by_rank) lines.push_back(line);
  return lines;
}

// It is cut between words, so that no number loses digits.
std::string fitted(const std::string& line) {
  constexpr std::string_view kMore = " ...";
  if (line.size() <= kScreenColumns) return line;
  return line.substr(0, line.rfind(' ', kScreenColumns - kMore.size())).append(kMore);
}

std::string fastest_in_class(const Run& run, const std::string& case_name, bool is_fp64) {
  const Result* best = nullptr;
  for (const Result& result : run.results) {
    const std::vector<double>& seconds = result.timing.kernel_seconds;
    if (result.case_name != case_name || !result.timing.has_measured_kernel() ||
        (result.precision == Precision::fp64) != is_fp64) {
      continue;
    }
    if (best == nullptr || median(seconds) < median(best->timing.kernel_seconds)) best = &result;
  }
  if (best == nullptr) return {};
  return fmt::format("{:>9} {}", median_time(best->timing.kernel_seconds),
                     printable(target_name(*best)));
}

ScreenLines time_lines(const Run& run) {
  constexpr std::string_view kRow = "{:<27} {:<32} {}";
  std::vector<std::string> cases;
  for (const Result& result : run.results) {
    if (result.timing.has_measured_kernel() && !is_only_quick(result) &&
        std::find(cases.begin(), cases.end(), result.case_name) == cases.end()) {
      cases.push_back(result.case_name);
    }
  }
  if (cases.empty()) return {};
  ScreenLines lines{"", fmt::format(kRow, "case", "  fastest in fp64", "  in a lower class")};
  for (const std::string& name : cases) {
    lines.push_back(fmt::format(kRow, printable(name), fastest_in_class(run, name, true),
                                fastest_in_class(run, name, false)));
  }
  return lines;
}

}  // namespace

std::string closing_screen(const Run& run) {
  if (run.results.size() <= kScreenLines) return {};
  ScreenLines screen;
  add_at_most(screen, port_lines(run), kMostPortLines);
  add_at_most(screen, trouble_lines(run), kMostTroubleLines);
  add_at_most(screen, time_lines(run), kScreenLines - 1 - screen.size());
  std::string text;
  for (const std::string& line : screen) text += trimmed_line(fitted(line));
  return text + "\n";
}

}  // namespace braggbench
