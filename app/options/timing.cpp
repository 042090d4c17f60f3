#include "app/options/command_line.hpp"

namespace braggbench::app {
namespace {

void add_interleaving(CLI::App& command, TimingArguments& to) {
  CLI::Option* base =
      add_repeatable(command, "--base", to.base_ports, "NAME_OR_PATH",
                     "An earlier build of a port: time the two in turn, and compare them");
  // Timing ends sooner where it can, and a busy node needs many pairs.
  base->each([&command, &to](const std::string&) {
    if (command.count("--seconds") == 0) to.seconds = 10;
  });
  command.add_option("--base-json", to.base_json_file, "Write that build's result file")
      ->type_name("FILE")
      ->needs(base);
}

}  // namespace

void add_timing(CLI::App& command, TimingArguments& to) {
  command
      .add_option_function<int>(
          "--processes", [&to](int count) { to.processes = count; },
          "Time each variant in so many (default: until its interval is narrow or its time spent)")
      ->check(CLI::Range(1, 1000));
  command
      .add_option("--seconds", to.seconds,
                  "The most to spend on each variant (default: 1, or 10 with --base)")
      ->check(above_zero());
  add_min_effect(command, to.min_effect_percent);
  command.add_option("--history", to.history_folder, "Also add the result file to this folder")
      ->type_name("DIR")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  if (command.get_name() == "bench") add_interleaving(command, to);
}

}  // namespace braggbench::app
