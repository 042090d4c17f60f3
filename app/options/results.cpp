// The commands that read result files.
#include "app/options/command_line.hpp"

namespace braggbench::app {
namespace {

void add_compare(CommandLine& line) {
  auto& arguments = line.hold<CompareArguments>();
  CLI::App& command =
      line.add("compare", "Say what became slower, broke or vanished between two runs",
               "compare base.json new.json --min-effect 2", [&] { return compare(arguments); });
  command.add_option("base", arguments.base_file, "The earlier result file")->required();
  command.add_option("new", arguments.new_file, "The later one")->required();
  add_min_effect(command, arguments.min_effect_percent);
}

void add_history(CommandLine& line) {
  auto& arguments = line.hold<HistoryArguments>();
  CLI::App& command =
      line.add("history", "Find change points and drift in a folder of result files",
               "history nightly", [&] { return history(arguments); });
  command.add_option("folder", arguments.folder, "As `run --history` fills it")->required();
  command
      .add_option("--baselines", arguments.baselines_file,
                  "Baselines and accepted changes (default: the folder's baselines.toml)")
      ->type_name("FILE");
  add_min_effect(command, arguments.min_effect_percent);
}

}  // namespace

void add_result_commands(CommandLine& line) {
  add_compare(line);
  add_history(line);
  auto& arguments = line.hold<ReportArguments>();
  CLI::App& command =
      line.add("report", "Show result files on one page, or export them",
               "report reports/results --out study.html", [&] { return report(arguments); });
  command.add_option("results", arguments.results, "Result files, folders of them, or reproducers")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->required();
  command
      .add_option("--out", arguments.out_file,
                  "The page (.html), a summary (.md), a table (.csv) or Google Benchmark's .json")
      ->type_name("FILE")
      ->required();
}

}  // namespace braggbench::app
