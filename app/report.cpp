#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "app/result_commands.hpp"
#include "datasets/input_error.hpp"
#include "reports/formats.hpp"
#include "reports/result_reader.hpp"

namespace braggbench::app {
namespace {

using ReportWriter = std::string (*)(std::span<const Run>);

ReportWriter report_writer_for(const std::filesystem::path& out) {
  const std::string ending = extension_of(out);
  if (ending == ".md") return markdown_summary;
  if (ending == ".html" || ending == ".htm" || ending.empty())
    return [](std::span<const Run> runs) { return html_page(runs); };
  reject("--out: {} must end in .html or .md", out.string());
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
  const ReportWriter writer = report_writer_for(out);
  for (const std::string& result : arguments.results) {
    if (identity_of(result) == identity_of(out)) reject("--out would replace {}", result);
  }
  require_writable(out);
  refuse_to_replace_result(out);
  write_file(out, writer(read_results({arguments.results.begin(), arguments.results.end()}, say)));
  return kSuccess;
}

}  // namespace braggbench::app
