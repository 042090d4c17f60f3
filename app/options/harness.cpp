// `run`, `validate`, `bench`, `contribute`, `list` and `selftest`.
#include "app/options/command_line.hpp"

namespace braggbench::app {
namespace {

void add_work(CLI::App& command, Selection& to) {
  add_repeatable(command, "--suite", to.suites, "SUITE",
                 "quick, standard, cpu or real (default: quick, then standard on a GPU or cpu)");
  add_repeatable(command, "--case", to.cases, "NAME_OR_FILE",
                 "A built-in case, a TOML file or a reproducer");
  add_repeatable(command, "--kernel", to.kernels, "KERNEL", "Only the cases of this kernel");
  add_repeatable(command, "--port", to.ports, "NAME_OR_PATH[:VARIANT]",
                 "A library, a Python file, or 'exec:COMMAND {problem} {output}' (default: all "
                 "that are installed)");
  add_repeatable(command, "--require", to.required_ports, "PORT",
                 "Exit 3 if this port is unavailable");
  add_device(command, to.device.device, to.device.threads);
  command
      .add_option("--timeout", to.timeout_s,
                  "Seconds for a port to solve one problem (default: 600)")
      ->check(above_zero());
}

void add_selection(CLI::App& command, HarnessArguments& arguments) {
  Selection& to = arguments.selection;
  add_work(command, to);
  add_repeatable(command, "--peer", to.peers, "NAME=PATH|gemmi",
                 "A program that takes nanoBragg's flags, or gemmi's sum")
      ->each([&to, is_beside_ours = command.get_name() == "bench"](const std::string&) {
        to.has_default_ports = is_beside_ours;
      });
  add_repeatable(command, "--precision,--peer-precision", to.precisions, "[PORT=]CLASS",
                 "The class of a program: fp64, mixed or fp32 (default: mixed)");
  command.add_option("--machine", to.machine_label, "Names this machine in the results");
  add_repeatable(command, "--revision", to.revisions, "[PORT=]REVISION",
                 "The commit of your own port, for results and histories");
  command
      .add_option("--expect", arguments.expect_file,
                  "A policy: the least class, and what may be declined or fail")
      ->type_name("FILE")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  command
      .add_option("--repeat", arguments.judge.repeats,
                  "Validate so many times in one process, to find rare races")
      ->type_name("N")
      ->transform(whole_number(1, 1000000));
  add_judging(command, arguments.judge);
  command
      .add_option("--reproducers", arguments.reproducer_folder,
                  "For the files that show a failure (default: reproducers in the results' folder)")
      ->type_name("DIR");
}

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

void add_sampling(CLI::App& command, TimingArguments& to) {
  command
      .add_option(
          "--processes", to.processes,
          "Time each variant in so many (default: until its interval is narrow or its time spent)")
      ->transform(whole_number(1, 1000));
  command
      .add_option("--seconds", to.seconds,
                  "The most to spend on each variant (default: 1, or 10 with --base)")
      ->check(above_zero());
}

void add_timing(CLI::App& command, TimingArguments& to) {
  add_sampling(command, to);
  add_min_effect(command, to.min_effect_percent);
  command.add_option("--history", to.history_folder, "Also add the result file to this folder")
      ->type_name("DIR")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  if (command.get_name() == "bench") add_interleaving(command, to);
}

void add_contribute(CommandLine& line) {
  auto& arguments = line.hold<HarnessArguments>();
  arguments.json_file = "braggbench-contribution.json";
  CLI::App& command = line.add(
      "contribute", "Validate and time ports, and write one file that names no host or path",
      "contribute --require hip", [&] { return contribute(arguments); });
  add_work(command, arguments.selection);
  add_sampling(command, arguments.timing);
  command
      .add_option("--out", arguments.json_file,
                  "The result file (default: " + arguments.json_file + ")")
      ->type_name("FILE")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
}

void add_selftest(CommandLine& line) {
  auto& json_file = line.hold<std::optional<std::string>>();
  CLI::App& command = line.add("selftest", "Show that validation catches each known fault",
                               "selftest --json faults.json", [&] { return selftest(json_file); });
  command.add_option("--json", json_file, "Which case caught each fault, and how")
      ->type_name("FILE");
}

void add_list(CommandLine& line) {
  auto& listed = line.hold<std::string>();
  auto& device = line.hold<DeviceChoice>();
  CLI::App& command = line.add("list", "List the ports or the built-in cases", "list ports", [&] {
    return listed == "ports" ? list_ports(device) : list_cases();
  });
  command.add_option("ports_or_cases", listed)
      ->required()
      ->check(CLI::IsMember({"ports", "cases"}));
  add_device(command, device.device, device.threads);
}

}  // namespace

void add_harness_commands(CommandLine& line) {
  auto& arguments = line.hold<HarnessArguments>();
  CLI::App& run_command =
      line.add("run", "Validate and time ports, and write a report",
               "run --suite quick --out results", [&] { return run(arguments); });
  add_selection(run_command, arguments);
  add_timing(run_command, arguments.timing);
  run_command
      .add_option("--out", arguments.folder,
                  "For result.json, junit.xml and report.html (default: braggbench-results)")
      ->type_name("DIR");

  CLI::App& validate_command = line.add("validate", "Check ports against the reference",
                                        "validate --suite quick --require cuda --junit junit.xml",
                                        [&] { return validate(arguments); });
  add_selection(validate_command, arguments);
  validate_command.final_callback([&] {
    if (validate_command.count("--seed") > 0) arguments.random_seed = arguments.judge.seed;
  });
  validate_command
      .add_option("--random", arguments.random_count,
                  "So many random problems for each kernel, from --seed or else 1")
      ->type_name("N")
      ->transform(whole_number(1, 10000));
  validate_command.add_option("--json", arguments.json_file, "Write the result file")
      ->type_name("FILE");
  validate_command.add_option("--junit", arguments.junit_file, "Write JUnit XML")
      ->type_name("FILE");

  CLI::App& bench_command =
      line.add("bench", "Time the ports that pass",
               "bench --case mosaic-cpu --threads 1 --peer nanobragg=./nanoBragg",
               [&] { return bench(arguments); });
  add_selection(bench_command, arguments);
  add_timing(bench_command, arguments.timing);
  bench_command.add_option("--json", arguments.json_file, "Write the result file")
      ->type_name("FILE");
  add_contribute(line);
  add_list(line);
  add_selftest(line);
}

}  // namespace braggbench::app
