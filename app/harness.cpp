// `run`, `validate`, `bench` and `contribute`, which share the table, the files and the exit
// status.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <unistd.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/failure_diagnosis.hpp"
#include "app/output_names.hpp"
#include "app/random_summary.hpp"
#include "bench/programs.hpp"
#include "reports/anonymous.hpp"
#include "reports/formats.hpp"
#include "reports/history_folder.hpp"
#include "reports/table.hpp"
#include "reports/text.hpp"
#include "reports/viewer/gallery.hpp"
#include "support/input_error.hpp"
#include "validate/cases.hpp"

namespace braggbench::app {
namespace {

namespace fs = std::filesystem;

// Empty paths are not written.
struct ReportFiles {
  std::filesystem::path json;
  std::filesystem::path junit;
  std::filesystem::path html;
  std::filesystem::path folder;  // to be made for them, once there is something to write
  std::filesystem::path reproducers;
  bool leaves_the_site = false;  // then `json` is anonymous, and no reproducer is written
};

// For later comparisons.
struct TrackingFiles {
  std::filesystem::path base_json;
  std::filesystem::path history_folder;
};

fs::path reproducer_folder(const ReportFiles& files) {
  if (files.leaves_the_site || !files.reproducers.empty()) return files.reproducers;
  return (files.folder.empty() ? fs::path(HarnessArguments().folder) : files.folder) /
         "reproducers";
}

// Of a folder that need not exist yet. Another job may be making it at this moment.
void require_writable_folder(std::string_view option, const fs::path& folder) {
  fs::path existing = fs::absolute(folder).lexically_normal();
  if (!existing.has_filename()) existing = existing.parent_path();
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (!fs::is_directory(existing))
    reject("{} {}: {} is not a folder", option, folder.string(), existing.filename().string());
  if (access(existing.c_str(), W_OK | X_OK) != 0)
    reject("{}: cannot write {}: {}", option, folder.string(), std::strerror(errno));
}

void require_all_writable(const ReportFiles& files, const TrackingFiles& tracking) {
  if (!files.reproducers.empty()) require_writable_folder("--reproducers", files.reproducers);
  if (!tracking.history_folder.empty())
    require_writable_folder("--history", tracking.history_folder);
  if (!files.folder.empty() && !fs::is_directory(files.folder)) {
    require_writable_folder("--out", files.folder);
    return;
  }
  claim_outputs({files.json, files.junit, files.html, tracking.base_json});
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  return !a.empty() && !b.empty() && identity_of(a) == identity_of(b);
}

void refuse_clashes_with_history(const ReportFiles& files, const TrackingFiles& tracking) {
  if (is_same_file(files.json, tracking.history_folder))
    reject("the result file and --history have the same name");
  for (const fs::path& file : {files.json, tracking.base_json}) {
    if (!file.empty() && !tracking.history_folder.empty() &&
        is_same_file(file, tracking.history_folder / file.filename())) {
      reject("{} would lie in the --history folder and count as another run", file.string());
    }
  }
}

bool has_checked_nothing(const Run& run) {
  return std::none_of(run.results.begin(), run.results.end(), [](const Result& result) {
    return result.verdict.status == Status::pass || is_failure(result.verdict.status);
  });
}

// The reports belong together, so one that holds anything keeps them all.
bool keeps_earlier_reports(const Run& run, const ReportFiles& files,
                           const TrackingFiles& tracking) {
  if (!has_checked_nothing(run)) return false;
  for (const fs::path& path : {files.json, files.junit, files.html, tracking.base_json}) {
    if (path.string().starts_with("/dev/") || !fs::is_regular_file(path) || fs::is_empty(path))
      continue;
    say(fmt::format("{} is left as it was, since this run has no verdict", path.string()));
    return true;
  }
  return false;
}

void write_reports(const HarnessOutcome& outcome, const Gallery& gallery, const ReportFiles& files,
                   const TrackingFiles& tracking) {
  const Run& run = outcome.run;
  if (!files.folder.empty()) fs::create_directories(files.folder);
  OutputFiles outputs;
  if (files.leaves_the_site) {
    outputs.add(files.json, result_json(made_anonymous(run, names_of_this_site())));
  } else if (!files.json.empty()) {
    outputs.add(files.json, result_json(run));
  }
  if (!files.junit.empty()) outputs.add(files.junit, junit_xml(run));
  if (!files.html.empty()) outputs.add(files.html, html_page(run, gallery.pictures(run)));
  if (!tracking.base_json.empty()) outputs.add(tracking.base_json, result_json(outcome.base));
  outputs.commit();
  if (files.leaves_the_site) say(fmt::format("the file to send is {}", files.json.string()));
  if (!files.html.empty()) say(fmt::format("the report is in {}", files.html.string()));
  if (!tracking.history_folder.empty())
    say(fmt::format("added {}", add_to_history(tracking.history_folder, run).string()));
}

int exit_status(const HarnessOutcome& outcome) {
  if (outcome.run.fails_the_gate()) return kDisagreement;
  for (const std::string& port : outcome.idle_required_ports)
    say(fmt::format("nothing was checked on the required port {}", port));
  if (outcome.run.count(Status::pass) == 0)
    say(outcome.run.count(Status::fail) == 0 ? "nothing was checked" : "nothing passed");
  return outcome.run.count(Status::pass) > 0 && outcome.idle_required_ports.empty()
             ? kSuccess
             : kNothingChecked;
}

// All but the timing.
HarnessOptions harness_options(const HarnessArguments& arguments) {
  HarnessOptions options{arguments.selection, arguments.judge, {}};
  if (!arguments.expect_file.empty())
    options.expectations.emplace(read_file(arguments.expect_file));
  return options;
}

bool has_programs(const Selection& selection) {
  return !peer_programs(selection).empty() ||
         std::ranges::any_of(selection.ports, [](const std::string& request) {
           return PortRequest(request).command.has_value();
         });
}

int run_and_report(const HarnessOptions& options, const ReportFiles& files,
                   const TrackingFiles& tracking = {}) {
  require_all_writable(files, tracking);
  refuse_clashes_with_history(files, tracking);
  require_ending(files.leaves_the_site ? "--out" : "--json", files.json, {".json"});
  require_ending("--junit", files.junit, {".xml", ".junit"});
  require_ending("--base-json", tracking.base_json, {".json"});
  const TableLayout table{options.timing.has_value(),
                          options.timing && has_programs(options.selection)};
  bool has_heading = false;
  const auto print_row = [&](const Result& result) {
    // Random problems that pass get one row together, at the end.
    if (is_random(result) && result.verdict.status == Status::pass && !result.expectation) return;
    clear_progress();
    fmt::print("{}{}", has_heading ? "" : table.heading(), table.row(result));
    std::fflush(stdout);
    has_heading = true;
  };
  FailureDiagnosis diagnose(options.selection, reproducer_folder(files));
  RandomSummary random_summary;
  Gallery gallery(say);
  const auto look_at_outputs = [&](const Target& target, Judge& judge, const Validation& validation,
                                   Result& result) {
    diagnose(target, judge, validation, result);
    random_summary(target, judge, validation, result);
    if (!files.html.empty()) gallery.consider(target, validation, result);
  };
  const HarnessOutcome outcome =
      run_harness(options, {say, show_progress, print_row, look_at_outputs});
  clear_progress();
  fmt::print("{}\n{}{}\n", random_summary.table(), closing_screen(outcome.run),
             summary_of(outcome.run));
  if (options.expectations) {
    for (const std::string& line : options.expectations->near_misses(outcome.run)) say(line);
  }
  if (!keeps_earlier_reports(outcome.run, files, tracking))
    write_reports(outcome, gallery, files, tracking);
  const int status = exit_status(outcome);
  if (options.selection.base_ports.empty()) return status;
  fmt::print("\n");
  const int compared =
      report_comparison(outcome.base, outcome.run, options.timing->min_effect_percent);
  return status == kSuccess || compared == kDisagreement ? compared : status;
}

// Of each kernel that a selected port has.
std::vector<std::string> random_case_names(const HarnessArguments& arguments) {
  const std::vector<SelectedPort> ports = select_ports(arguments.selection);
  std::vector<std::string> names;
  for (const Kernel& kernel : all_kernels()) {
    const auto has_kernel = [&](const SelectedPort& port) {
      const std::vector<VariantFacts>& variants = port.facts.variants;
      return variants.empty() ||
             std::any_of(variants.begin(), variants.end(), [&](const VariantFacts& variant) {
               return variant.kernel == kernel.name && port.includes(variant.name);
             });
    };
    if (!ports.empty() && std::none_of(ports.begin(), ports.end(), has_kernel)) continue;
    for (std::uint32_t number = 1; number <= arguments.random_count; ++number)
      names.push_back(random_case_name(kernel.name, arguments.random_seed, number));
  }
  return names;
}

}  // namespace

int run(const HarnessArguments& arguments) {
  const std::filesystem::path folder = arguments.folder;
  HarnessOptions options = harness_options(arguments);
  options.timing = arguments.timing;
  return run_and_report(options,
                        {folder / "result.json", folder / "junit.xml", folder / "report.html",
                         folder, arguments.reproducer_folder},
                        {{}, arguments.timing.history_folder});
}

int contribute(const HarnessArguments& arguments) {
  HarnessOptions options = harness_options(arguments);
  options.timing = arguments.timing;
  return run_and_report(options, {arguments.json_file, {}, {}, {}, {}, /*leaves_the_site=*/true});
}

int validate(const HarnessArguments& arguments) {
  HarnessOptions options = harness_options(arguments);
  if (arguments.random_count > 0) {
    const std::vector<std::string> names = random_case_names(arguments);
    options.selection.cases.insert(options.selection.cases.end(), names.begin(), names.end());
  }
  return run_and_report(
      options, {arguments.json_file, arguments.junit_file, {}, {}, arguments.reproducer_folder});
}

int bench(const HarnessArguments& arguments) {
  HarnessOptions options = harness_options(arguments);
  options.timing = arguments.timing;
  options.selection.base_ports = arguments.timing.base_ports;
  return run_and_report(options, {arguments.json_file, {}, {}, {}, arguments.reproducer_folder},
                        {arguments.timing.base_json_file, arguments.timing.history_folder});
}

}  // namespace braggbench::app
