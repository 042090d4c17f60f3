#include "app/selftest.hpp"

#include "app/options/command_line.hpp"

namespace braggbench::app {

void add_selftest_command(CommandLine& line) {
  auto& arguments = line.hold<SelftestArguments>();
  CLI::App& command = line.add("selftest", "Show that validation catches each known fault",
                               "selftest --json faults.json", [&] { return selftest(arguments); });
  command.add_option("--json", arguments.json_file, "Which case caught each fault, and how")
      ->type_name("FILE");
}

}  // namespace braggbench::app
