// The commands that read result files.
#include "app/options/command_line.hpp"
#include "app/result_commands.hpp"

namespace braggbench::app {

void add_result_commands(CommandLine& line) {
  auto& arguments = line.hold<ReportArguments>();
  CLI::App& command =
      line.add("report", "Show result files on one page, or export them",
               "report reports/results --out study.html", [&] { return report(arguments); });
  command.add_option("results", arguments.results, "Result files, or folders of them")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->required();
  command
      .add_option("--out", arguments.out_file,
                  "The page (.html), a summary (.md), a table (.csv) or Google Benchmark's .json")
      ->type_name("FILE")
      ->required();
}

}  // namespace braggbench::app
