#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/current_runs.hpp"
#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "reports/text.hpp"
#include "reports/verdict_matrix.hpp"

namespace braggbench {
namespace {

// GitHub drops a job summary of over 1 MiB.
constexpr std::size_t kMostFailuresListed = 50;

// In the order of the enum Status.
constexpr std::array kMarkdownVerdicts{"pass",        "**FAIL**",      "**CRASH**",
                                       "**TIMEOUT**", "*unsupported*", "*unavailable*"};

std::string markdown_row(std::vector<std::string> texts) {
  for (std::string& text : texts) text = escape_markdown(text);
  return fmt::format("| {} |\n", fmt::join(texts, " | "));
}

std::string markdown_heading_row(const std::vector<std::string>& texts) {
  std::string rule = "|";
  for (std::size_t n = 0; n < texts.size(); ++n) rule += "---|";
  return markdown_row(texts) + rule + "\n";
}

std::string markdown_matrix(const VerdictMatrix& matrix) {
  std::vector<std::string> heading{matrix.kernel};
  heading.insert(heading.end(), matrix.targets.begin(), matrix.targets.end());
  std::string text = markdown_heading_row(heading);
  for (const std::string& name : matrix.cases) {
    text += "| " + escape_markdown(name);
    for (const std::string& target : matrix.targets) {
      text += " | ";
      if (const Result* result = matrix.at(name, target))
        text += kMarkdownVerdicts.at(static_cast<std::size_t>(result->verdict.status));
    }
    text += " |\n";
  }
  return text + "\n";
}

std::string markdown_failures(const Run& run) {
  std::string text;
  std::size_t count = 0;
  for (const Result& result : run.results) {
    if (!needs_attention(result) || ++count > kMostFailuresListed) continue;
    text += fmt::format("- **{}** {}: {}\n", name_of(result.verdict.status),
                        escape_markdown(title_of(result)), escape_markdown(finding_of(result)));
    for (const std::string& finding : result.diagnosis)
      text += fmt::format("  - {}\n", escape_markdown(finding));
  }
  if (count > kMostFailuresListed)
    text += fmt::format("- and {} more, which the result file has\n", count - kMostFailuresListed);
  return text.empty() ? "" : "### Failures\n\n" + text + "\n";
}

std::string markdown_times(const Run& run) {
  std::string rows;
  for (const Result& result : run.results) {
    const ResultCells cells(result);
    if (is_only_quick(result) || (cells.kernel_time + cells.end_to_end_time).empty()) continue;
    const std::string label = label_of(result.timing.basis());
    rows +=
        markdown_row({result.case_name,
                      label.empty() ? cells.target : fmt::format("{} ({})", cells.target, label),
                      cells.kernel_time, cells.end_to_end_time, cells.rel_l2, cells.limit});
  }
  if (rows.empty()) return {};
  return "### Median times\n\n" +
         markdown_heading_row({"Case", "Port", "Kernel", "End to end", "Relative L2", "Limit"}) +
         rows + "\n";
}

std::string markdown_revisions(const Run& run) {
  std::string text;
  for (const PortFacts& port : run.ports) {
    if (port.revision.empty() || port.revision == run.commit) continue;
    text += fmt::format(", {} at {}", escape_markdown(port.name), escape_markdown(port.revision));
  }
  return text;
}

std::string markdown_run(const Run& run) {
  std::string text =
      fmt::format("## braggbench: {}{}\n\nOn {}, at {}, commit {}{}\n\n",
                  outcome_of(run) == Status::unavailable ? "nothing was checked; " : "",
                  summary_of(run), escape_markdown(run.machine.label), escape_markdown(run.started),
                  escape_markdown(run.commit), markdown_revisions(run));
  text += markdown_failures(run);
  if (!run.results.empty()) text += "### Verdicts\n\n";
  for (const VerdictMatrix& matrix : verdict_matrices(run)) text += markdown_matrix(matrix);
  return text + markdown_times(run);
}

}  // namespace

std::string markdown_summary(std::span<const Run> runs) {
  const CurrentRuns current(runs);
  std::string text;
  for (const Run* run : current.shown) text += markdown_run(*run);
  return current.note.empty() ? text : text + current.note + "\n";
}

}  // namespace braggbench
