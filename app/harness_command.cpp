#include "app/harness_command.hpp"

#include <algorithm>
#include <cstdio>

#include "app/console.hpp"
#include "datasets/input_error.hpp"
#include "reports/formats.hpp"
#include "reports/table.hpp"
#include "reports/text.hpp"

namespace braggbench::app {
namespace {

namespace fs = std::filesystem;

void require_all_writable(const ReportFiles& files) {
  if (!files.folder.empty() && !fs::is_directory(files.folder)) {
    fs::path outermost_new = fs::absolute(files.folder).lexically_normal();
    if (fs::exists(outermost_new)) reject("--out: {} is not a folder", files.folder.string());
    while (!fs::exists(outermost_new.parent_path())) outermost_new = outermost_new.parent_path();
    require_writable(outermost_new);
    return;
  }
  for (const fs::path& path : {files.json, files.junit, files.html}) {
    if (!path.empty()) require_writable(path);
  }
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  return !a.empty() && !b.empty() && identity_of(a) == identity_of(b);
}

void refuse_clashes(const ReportFiles& files, const Selection& selection) {
  if (is_same_file(files.json, files.junit)) reject("--json and --junit name the same file");
  for (const std::string& name : selection.cases) {
    if (!fs::is_regular_file(name)) continue;
    if (is_same_file(name, files.json) || is_same_file(name, files.junit)) {
      reject("a report would replace the case {}", name);
    }
  }
}

void write_reports(const Run& run, const ReportFiles& files) {
  if (!files.folder.empty()) fs::create_directories(files.folder);
  OutputFiles outputs;
  if (!files.json.empty()) outputs.add(files.json, result_json(run));
  if (!files.junit.empty()) outputs.add(files.junit, junit_xml(run));
  if (!files.html.empty()) outputs.add(files.html, html_page(run));
  outputs.commit();
  if (!files.html.empty()) say(fmt::format("the report is in {}", files.html.string()));
}

int exit_status(const HarnessOutcome& outcome) {
  const std::vector<Result>& results = outcome.run.results;
  if (std::any_of(results.begin(), results.end(),
                  [](const Result& result) { return is_failure(result.verdict.status); })) {
    return kDisagreement;
  }
  for (const std::string& port : outcome.idle_required_ports)
    say(fmt::format("nothing was checked on the required port {}", port));
  if (outcome.run.count(Status::pass) == 0) say("nothing was checked");
  return outcome.run.count(Status::pass) > 0 && outcome.idle_required_ports.empty()
             ? kSuccess
             : kNothingChecked;
}

}  // namespace

int run_and_report(const HarnessOptions& options, const ReportFiles& files) {
  require_all_writable(files);
  refuse_clashes(files, options.selection);
  const TableLayout table{options.timing.has_value(), options.peer.has_value()};
  bool has_heading = false;
  const auto print_row = [&](const Result& result) {
    clear_progress();
    fmt::print("{}{}", has_heading ? "" : table.heading(), table.row(result));
    std::fflush(stdout);
    has_heading = true;
  };
  const HarnessOutcome outcome = run_harness(options, {say, show_progress, print_row, {}});
  fmt::print("\n{}\n", summary_of(outcome.run));
  write_reports(outcome.run, files);
  return exit_status(outcome);
}

}  // namespace braggbench::app
