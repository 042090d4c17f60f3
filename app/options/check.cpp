// The commands for programs that are no ports.
#include "app/options/command_line.hpp"

namespace braggbench::app {

void add_check_commands(CommandLine& line) {
  auto& arguments = line.hold<CheckArguments>();
  CLI::App& command =
      line.add("check", "Judge an image that another program made",
               "check floatimage.bin -- -cell 79 79 38 90 90 90 -default_F 100 -N 10", [&] {
                 arguments.recipe.flags = line.nanobragg_flags();
                 return check(arguments);
               });
  command.add_option("image", arguments.image_file, "A float image, or an HDF5 file")->required();
  add_precision(command, "--precision", arguments.precision,
                "The class to hold it to (default: mixed)");
  command.add_option("--dataset", arguments.dataset, "The image's path within an HDF5 file");
  add_recipe(command, arguments.recipe);
  add_judging(command, arguments.judge);
}

}  // namespace braggbench::app
