// The commands for programs that are no ports.
#include "app/options/command_line.hpp"

namespace braggbench::app {
namespace {

void add_export(CommandLine& line) {
  auto& arguments = line.hold<ExportArguments>();
  CLI::App& command =
      line.add("export", "Write a case's problem as HDF5, for another program to solve",
               "export --case panels --out problem.h5", [&] { return export_case(arguments); });
  command.add_option("--case", arguments.case_name, "A built-in case or a TOML file")
      ->type_name("NAME_OR_FILE")
      ->required();
  command.add_option("--out", arguments.problem_file, "The problem file")
      ->type_name("FILE")
      ->required();
}

}  // namespace

void add_check_commands(CommandLine& line) {
  add_export(line);
  auto& arguments = line.hold<CheckArguments>();
  CLI::App& command =
      line.add("check", "Judge an image or other output that another program made",
               "check floatimage.bin -- -cell 79 79 38 90 90 90 -default_F 100 -N 10", [&] {
                 arguments.recipe.flags = line.nanobragg_flags();
                 return check(arguments);
               });
  command
      .add_option(
          "output", arguments.output_file,
          "A float image or other bare output, a .npy or HDF5 file, or a folder of .npy files")
      ->required();
  add_precision(command, "--precision", arguments.precision,
                "The class to hold it to (default: mixed)");
  command.add_option("--dataset", arguments.dataset, "The output's path within an HDF5 file");
  add_recipe(command, arguments.recipe);
  add_judging(command, arguments.judge);
  command.add_option("--json", arguments.json_file, "Write a result file")->type_name("FILE");
  command.add_option("--junit", arguments.junit_file, "Write JUnit XML")->type_name("FILE");
}

}  // namespace braggbench::app
