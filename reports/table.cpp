#include "reports/table.hpp"

#include <array>

#include <fmt/core.h>

#include "reports/text.hpp"

namespace braggbench {
namespace {

std::string line_of(const TableLayout& layout, const std::array<std::string_view, 10>& cells) {
  std::string line = fmt::format("{} {:<11} {:>7} {:>8}", case_and_port_columns(cells[0], cells[1]),
                                 cells[2], cells[3], cells[4]);
  if (layout.with_times) line += fmt::format(" {:>9} {:>10}", cells[5], cells[6]);
  if (layout.with_process_times) line += fmt::format(" {:>9}", cells[7]);
  if (layout.with_times) line += fmt::format("  {:<17}  {}", cells[8], cells[9]);
  return trimmed_line(line);
}

}  // namespace

std::string TableLayout::heading() const {
  return line_of(*this, {"case", "port", "status", "rel L2", "checked", "kernel", "end to end",
                         "process", "nominal rate", "limit"});
}

std::string TableLayout::row(const Result& result) const {
  const ResultCells cells(result);
  std::string line =
      line_of(*this, {result.case_name, cells.target, name_of(result.verdict.status), cells.rel_l2,
                      cells.checked, cells.kernel_time, cells.end_to_end_time, cells.process_time,
                      cells.nominal_rate, cells.limit});
  if (!result.verdict.reason.empty()) line += indented_line(result.verdict.reason);
  if (result.expectation) line += indented_line(result.expectation->text());
  if (const std::string label = label_of(result.timing.basis()); !label.empty())
    line += indented_line(label);
  if (!cells.coverage.empty()) line += indented_line(cells.coverage);
  for (const std::string& finding : result.diagnosis) line += indented_line(finding);
  if (result.conditions.is_busy()) {
    line +=
        fmt::format("    the machine was busy: the port waited for a core {:.0f}% of the time\n",
                    100 * result.conditions.waiting_share);
  }
  if (result.conditions.throttled) line += "    the processor was throttled, or its core shared\n";
  return line;
}

}  // namespace braggbench
