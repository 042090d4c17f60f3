#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "reports/markup.hpp"

namespace braggbench::html {
namespace {

void add_once(std::vector<std::string>& list, const std::string& word) {
  if (std::find(list.begin(), list.end(), word) == list.end()) list.push_back(word);
}

std::string verdict_matrix(const Run& run) {
  std::vector<std::string> cases;
  std::vector<std::string> targets;
  std::map<std::pair<std::string, std::string>, std::string> cells;
  for (const Result& result : run.results) {
    const std::string target = ResultCells(result).target;
    add_once(cases, result.case_name);
    add_once(targets, target);
    cells[{result.case_name, target}] =
        element("td", name_of(result.verdict.status), name_of(result.verdict.status));
  }
  std::string html = "<tr><th>Case</th>";
  for (const std::string& target : targets) html += element("th", target, "target");
  for (const std::string& name : cases) {
    html += "</tr>\n<tr>" + element("td", name);
    for (const std::string& target : targets)
      html += cells.try_emplace({name, target}, "<td></td>").first->second;
  }
  return html + "</tr>";
}

std::string problem_rows(const Run& run) {
  std::string html;
  for (const Result& result : run.results) {
    const Verdict& verdict = result.verdict;
    if (verdict.status == Status::pass) continue;
    html += row_of({result.case_name, ResultCells(result).target,
                    std::string(name_of(verdict.status)), verdict.reason});
  }
  return html;
}

std::string figure_rows(const Run& run) {
  std::string html;
  for (const Result& result : run.results) {
    if (result.verdict.status != Status::pass) continue;
    const ResultCells cells(result);
    html += row_of({result.case_name, cells.target, cells.rel_l2, cells.checked, cells.kernel_time,
                    cells.end_to_end_time, cells.nominal_rate, cells.limit});
  }
  return html;
}

std::string ceiling_row(const char* processor, const std::string& model,
                        const std::optional<bb_operations>& ceilings) {
  if (!ceilings) return {};
  std::vector<std::string> cells{processor, model};
  for (const Resource& resource : kResources) {
    const double per_second = (*ceilings).*resource.amount;
    cells.push_back(per_second > 0 ? fmt::format("{:.2e}", per_second) : "");
  }
  return row_of(cells);
}

std::string function_rows(const Run& run) {
  std::set<std::string> rows;
  for (const Result& result : run.results) {
    for (const DeviceFunction& function : result.functions) {
      rows.insert(
          row_of({result.port, function.name, std::to_string(function.registers),
                  std::to_string(function.local_bytes), std::to_string(function.shared_bytes),
                  std::to_string(function.block_threads),
                  fmt::format("{:.0f}%", 100 * function.occupancy)}));
    }
  }
  return fmt::format("{}", fmt::join(rows, ""));
}

// A port need not say any of this.
std::string device_text(const PortFacts& port) {
  const DeviceFacts& device = port.device;
  std::vector<std::string> facts{
      device.name,
      device.threads > 0 && !port.is_gpu ? fmt::format("{} threads", device.threads) : "",
      device.details};
  std::erase(facts, "");
  return fmt::format("{}", fmt::join(facts, ", "));
}

std::string port_rows(const Run& run) {
  std::string html;
  for (const PortFacts& port : run.ports) {
    html += row_of({port.name, port.obstacle ? port.obstacle->what() : device_text(port),
                    port.compiler + " " + port.flags, port.revision});
  }
  return html;
}

}  // namespace

std::string run_section(const Run& run) {
  const auto failed = [](const Result& result) { return is_failure(result.verdict.status); };
  const std::string_view outcome = std::any_of(run.results.begin(), run.results.end(), failed)
                                       ? "fail"
                                   : run.count(Status::pass) > 0 ? "pass"
                                                                 : "unavailable";
  const std::string problems = problem_rows(run);
  const Machine& machine = run.machine;
  const std::string ceilings = ceiling_row("CPU", machine.cpu, machine.cpu_ceilings) +
                               ceiling_row("GPU", machine.gpu.value_or(""), machine.gpu_ceilings);
  const std::string functions = function_rows(run);
  return fmt::format(
      fmt::runtime(page_part("run.html")), fmt::arg("machine", escape_markup(machine.label)),
      fmt::arg("started", escape_markup(run.started)),
      fmt::arg("commit", escape_markup(run.commit)), fmt::arg("outcome", outcome),
      fmt::arg("summary", summary_of(run)), fmt::arg("matrix", verdict_matrix(run)),
      fmt::arg("problems_hidden", hidden_without(problems)), fmt::arg("problems", problems),
      fmt::arg("figures", figure_rows(run)), fmt::arg("ceilings_hidden", hidden_without(ceilings)),
      fmt::arg("ceilings", ceilings), fmt::arg("functions_hidden", hidden_without(functions)),
      fmt::arg("functions", functions), fmt::arg("ports", port_rows(run)));
}

}  // namespace braggbench::html
