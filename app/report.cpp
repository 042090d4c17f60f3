#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "reports/formats.hpp"
#include "reports/result_reader.hpp"
#include "reports/viewer/gallery.hpp"
#include "support/file_guard.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {
namespace {

using Paths = std::vector<std::filesystem::path>;
using ReportWriter = std::function<std::string(std::span<const Run>)>;

// Those of each folder, as `history` reads them.
Baselines baselines_beside(const std::vector<std::string>& results) {
  Baselines all;
  for (const std::string& folder : results) {
    if (!std::filesystem::is_directory(folder)) continue;
    const Baselines own = baselines_in(folder);
    all.baselines.insert(all.baselines.end(), own.baselines.begin(), own.baselines.end());
    all.accepted.insert(all.accepted.end(), own.accepted.begin(), own.accepted.end());
  }
  return all;
}

ReportWriter report_writer_for(const ReportArguments& arguments, const Paths& reproducers) {
  const std::string ending = extension_of(arguments.out_file);
  if (ending == ".html" || ending == ".htm" || ending.empty()) {
    return [&](std::span<const Run> runs) {
      return html_page(runs, pictures_of_reproducers(reproducers, say),
                       baselines_beside(arguments.results));
    };
  }
  if (!reproducers.empty())
    reject("{} is no result file, and only a page can show it", reproducers.front().string());
  if (ending == ".md") return markdown_summary;
  if (ending == ".csv") return csv_table;
  if (ending == ".json") return benchmark_json;
  reject("--out: {} must end in .html, .md, .csv or .json", arguments.out_file);
}

// A result file may be damaged, or from a later release, or stand under another name. So JSON is
// replaced only if it is an export.
void refuse_to_replace_result(const std::filesystem::path& out) {
  if (!std::filesystem::is_regular_file(out)) return;
  const std::string content = read_file(out).content;
  const std::size_t start = content.find_first_not_of(" \t\r\n");
  if (start == std::string::npos) return;
  const bool is_json = content[start] == '{' || extension_of(identity_of(out)) == ".json";
  const bool is_export = content.find("\"benchmarks\":") != std::string::npos &&
                         content.find("\"format_version\":") == std::string::npos;
  if (is_json && !is_export) reject("--out would replace {}, which may be a result", out.string());
}

}  // namespace

int report(const ReportArguments& arguments) {
  const std::filesystem::path out = arguments.out_file;
  if (out.empty()) reject("--out: the name is empty");
  Paths results;
  Paths reproducers;
  for (const std::string& name : arguments.results) {
    note_input(name);
    (hdf5::is_hdf5_file(name) ? reproducers : results).emplace_back(name);
  }
  const ReportWriter writer = report_writer_for(arguments, reproducers);
  require_writable(out);
  refuse_to_replace_result(out);
  const std::vector<Run> runs = read_results(results, say);
  forget_input(out);  // it is no result, though it may lie in a folder of them
  claim_outputs({out});
  write_file(out, writer(runs));
  return kSuccess;
}

}  // namespace braggbench::app
