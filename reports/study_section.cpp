#include <set>

#include "reports/markup.hpp"
#include "reports/plots.hpp"
#include "reports/sections.hpp"

namespace braggbench::html {
namespace {

using Columns = std::map<std::string, std::set<std::string>>;  // the ports on each processor

std::string time_cell(const Study::ByProcessor& task, const std::string& processor,
                      const std::string& port, bool shows_variant) {
  if (!task.contains(processor) || !task.at(processor).contains(port)) return "<td></td>";
  const Result& result = *task.at(processor).at(port);
  const std::optional<double> seconds = seconds_of(result);
  if (!seconds)
    return element("td", name_of(result.verdict.status), name_of(result.verdict.status));
  const std::string time =
      ResultCells(result).kernel_time + (shows_variant ? ", " + result.variant : std::string());
  if (task.at(processor).size() == 1) return "<td>alone " + element("small", time) + "</td>";
  const double ratio = *seconds / best_seconds(task.at(processor)).value_or(*seconds);
  const char* style = ratio <= 1.05 ? "level" : (ratio <= 1.2 ? "near" : "behind");
  return fmt::format(R"(<td class="{}">{:.2f} {}</td>)", style, ratio, element("small", time));
}

std::string time_table(const Study& study, const std::string& variant, const Columns& columns) {
  std::string processors;
  std::string ports;
  for (const auto& [processor, names] : columns) {
    processors +=
        fmt::format(R"(<th colspan="{}">{}</th>)", names.size(), escape_markup(processor));
    for (const std::string& port : names) ports += element("th", port);
  }
  std::string html =
      fmt::format("{}<table class=\"study\">\n<tr><th></th>{}</tr>\n<tr><th>Case</th>{}</tr>\n",
                  element("h4", variant), processors, ports);
  for (const auto& [task, results] : study.tasks()) {
    if (task.variant != variant) continue;
    html += "<tr class=\"named\">" + element("td", task.case_name);
    for (const auto& [processor, names] : columns) {
      for (const std::string& port : names)
        html += time_cell(results, processor, port, variant.starts_with("class "));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string portability_table(const Study& study, const Study::Processors& processors) {
  const auto figure = [](double value) { return value == 0 ? "0" : fmt::format("{:.2f}", value); };
  std::string html;
  for (const Study::Portability& row : study.portabilities(processors)) {
    std::vector<std::string> heading{"Variant", "Port", "Cases", "P over all", "P where it runs"};
    std::vector<std::string> cells{row.variant, row.family, std::to_string(row.cases),
                                   figure(row.over_all()), figure(row.where_it_runs())};
    for (const auto& [processor, efficiency] : row.efficiencies) {
      heading.push_back(processor);
      cells.push_back(figure(efficiency));
    }
    html += (html.empty() ? row_of(heading, "th") : "") + row_of(cells);
  }
  return "<table class=\"figures\">\n" + html + "</table>\n";
}

std::string source_rows(std::span<const Run> runs) {
  std::map<std::string, std::uint64_t> lines;
  for (const Run& run : runs) {
    for (const PortFacts& port : run.ports) {
      if (port.source_lines > 0) lines[family_of(port.name)] = port.source_lines;
    }
  }
  std::string html;
  for (const auto& [family, count] : lines) html += row_of({family, std::to_string(count)});
  return html;
}

}  // namespace

std::string study_section(std::span<const Run> runs) {
  const Study study(runs);
  std::map<std::string, Columns> by_variant;
  std::set<std::pair<std::string, std::string>> entrants;
  for (const auto& [task, processors] : study.tasks()) {
    for (const auto& [processor, ports] : processors) {
      for (const auto& [port, result] : ports) {
        by_variant[task.variant][processor].insert(port);
        entrants.emplace(processor, port);
      }
    }
  }
  if (entrants.size() < 2) return {};
  std::string times;
  for (const auto& [variant, columns] : by_variant) times += time_table(study, variant, columns);
  std::string portability;
  for (const Study::Processors& group : study.processor_groups())
    portability += portability_table(study, group);
  const std::string sources = source_rows(runs);
  return filled("study.html", fmt::arg("times", times), fmt::arg("portability", portability),
                fmt::arg("plots", accuracy_plots(study)), fmt::arg("sources", sources),
                fmt::arg("sources_hidden", hidden_without(sources)));
}

}  // namespace braggbench::html
