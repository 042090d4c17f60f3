#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "datasets/files.hpp"
#include "reports/formats.hpp"
#include "reports/text.hpp"
#include "revision.hpp"

namespace braggbench {
namespace {

std::string page_part(const char* name) {
  return read_file(installation_root() / "share/braggbench/page" / name).content;
}

// Everything that users wrote reaches the page through this.
std::string element(std::string_view tag, std::string_view text, std::string_view style = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag,
                     style.empty() ? "" : fmt::format(" class=\"{}\"", style), escape_markup(text));
}

std::string row_of(std::initializer_list<std::string_view> texts) {
  std::string row;
  for (const std::string_view text : texts) row += element("td", text);
  return "<tr>" + row + "</tr>\n";
}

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
    html += row_of(
        {result.case_name, ResultCells(result).target, name_of(verdict.status), verdict.reason});
  }
  return html;
}

std::string figure_rows(const Run& run) {
  std::string html;
  for (const Result& result : run.results) {
    if (result.verdict.status != Status::pass) continue;
    const ResultCells cells(result);
    html += row_of({result.case_name, cells.target, cells.rel_l2, cells.checked, cells.kernel_time,
                    cells.end_to_end_time, cells.nominal_rate});
  }
  return html;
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

std::string html_page(const Run& run) {
  const auto failed = [](const Result& result) { return is_failure(result.verdict.status); };
  const std::string_view outcome = std::any_of(run.results.begin(), run.results.end(), failed)
                                       ? "fail"
                                   : run.count(Status::pass) > 0 ? "pass"
                                                                 : "unavailable";
  const std::string problems = problem_rows(run);
  return fmt::format(fmt::runtime(page_part("page.html")), fmt::arg("style", page_part("page.css")),
                     fmt::arg("machine", escape_markup(run.machine.label)),
                     fmt::arg("started", run.started), fmt::arg("commit", kRevision),
                     fmt::arg("outcome", outcome), fmt::arg("summary", summary_of(run)),
                     fmt::arg("matrix", verdict_matrix(run)),
                     fmt::arg("problems_hidden", problems.empty() ? " hidden" : ""),
                     fmt::arg("problems", problems), fmt::arg("figures", figure_rows(run)),
                     fmt::arg("ports", port_rows(run)));
}

}  // namespace braggbench
