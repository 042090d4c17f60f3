// All of CLI11 is in this one file, which keeps the build quick.
#include <algorithm>
#include <cmath>
#include <map>

#include <CLI/CLI.hpp>

#include "app/commands.hpp"
#include "datasets/input_error.hpp"
#include "datasets/limits.hpp"
#include "datasets/text_table.hpp"
#include "revision.hpp"

namespace braggbench::app {
namespace {

CLI::Validator above_zero() {
  const auto check_number = [](const std::string& text) {
    const double number = parse_number(text).value_or(NAN);
    return number > 0 && number < 1e9 ? "" : "needs a number above 0, not " + text;
  };
  return {check_number, ""};
}

CLI::Validator not_negative() {
  const auto check_number = [](const std::string& text) {
    const double number = parse_number(text).value_or(NAN);
    return number >= 0 && number < 1e9 ? "" : "needs a number of 0 or more, not " + text;
  };
  return {check_number, ""};
}

void add_positive(CLI::App& command, const std::string& name, std::optional<double>& value,
                  const std::string& help) {
  command
      .add_option_function<double>(
          name, [&value](double given) { value = given; }, help)
      ->check(above_zero());
}

void add_precision(CLI::App& command, const std::string& name, Precision& precision,
                   const std::string& help) {
  const auto choose = [&precision](const std::string& text) {
    precision = static_cast<Precision>(
        std::find(kPrecisionNames.begin(), kPrecisionNames.end(), text) - kPrecisionNames.begin());
  };
  command.add_option_function<std::string>(name, choose, help)
      ->check(
          CLI::IsMember(std::vector<std::string>(kPrecisionNames.begin(), kPrecisionNames.end())));
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& name,
                            std::vector<std::string>& values, const std::string& value_name,
                            const std::string& help) {
  return command.add_option(name, values, help)
      ->allow_extra_args(false)
      ->take_all()
      ->type_name(value_name);
}

void add_device(CLI::App& command, DeviceChoice& device) {
  command.add_option("--device", device.device, "Which GPU, from 0")->check(CLI::Range(0, 1023));
  command.add_option("--threads", device.threads, "Threads of a CPU port (default: all)")
      ->check(CLI::Range(1, 4096));
}

void add_working_port(CLI::App& command, std::string& port, DeviceChoice& device) {
  command.add_option("--port", port, "Default: the fastest available, tuned")
      ->type_name("NAME_OR_PATH[:VARIANT]");
  add_device(command, device);
}

void add_judging(CLI::App& command, JudgeOptions& judge) {
  command.add_flag("--full", judge.full, "Check every element of large outputs, not a sample");
  command.add_option("--seed", judge.seed, "Chooses that sample (default: 1)")
      ->check(CLI::Range(0, INT32_MAX));
}

void add_selection(CLI::App& command, HarnessArguments& arguments) {
  Selection& to = arguments.selection;
  add_repeatable(command, "--suite", to.suites, "SUITE",
                 "quick, standard, cpu or real (default: quick, then standard on a GPU or cpu)");
  add_repeatable(command, "--case", to.cases, "NAME_OR_FILE", "A built-in case or a TOML file");
  add_repeatable(command, "--kernel", to.kernels, "KERNEL", "Only the cases of this kernel");
  add_repeatable(command, "--port", to.ports, "NAME_OR_PATH[:VARIANT]",
                 "Default: all that are available");
  add_repeatable(command, "--require", to.required_ports, "PORT",
                 "Exit 3 if this port is unavailable");
  add_device(command, to.device);
  command
      .add_option("--timeout", to.timeout_s,
                  "Seconds for a port to finish one case twice (default: 600)")
      ->check(above_zero());
  command.add_option("--machine", to.machine_label, "Names this machine in the results");
  add_judging(command, arguments.judge);
}

void add_timing(CLI::App& command, TimingOptions& timing) {
  command
      .add_option("--processes", timing.processes,
                  "Processes in which to time each variant (default: 1)")
      ->check(CLI::Range(1, 1000));
  command
      .add_option("--seconds", timing.seconds, "To spend on 3 to 30 samples in each (default: 1)")
      ->check(above_zero());
}

void add_recipe(CLI::App& command, RecipeArguments& to) {
  command.add_option("--case", to.case_name, "A built-in case or a TOML file; flags override it")
      ->type_name("NAME_OR_FILE");
  command.add_option("--model", to.model,
                     "nanobragg (default), physical (default in a case) or cctbx");
  command
      .add_option("--structure", to.structure_file,
                  "A PDB or mmCIF file, in place of -hkl and -cell")
      ->type_name("FILE");
  add_repeatable(command, "--background", to.layers, "MATERIAL:MM[:DENSITY:MW]",
                 "Adds a thickness of water, air or a .stol file's material");
  add_repeatable(command, "--mtz-columns", to.mtz_columns, "LABEL[,LABEL]",
                 "Of an MTZ file given to -hkl: F, or F(+),F(-)")
      ->delimiter(',');
}

void add_spot_criteria(CLI::App& command, SpotCriteria& to) {
  command
      .add_option("--threshold", to.global_threshold, "A strong pixel is above this (default: 0)")
      ->check(not_negative());
  command
      .add_option("--sigma-strong", to.strong_sigmas,
                  "and so many sigmas above its surroundings (default: 3)")
      ->check(not_negative());
  command
      .add_option("--sigma-background", to.background_sigmas,
                  "whose variance is so many sigmas too high (default: 6)")
      ->check(not_negative());
  const CLI::Range sizes(1, int{BB_MOST_SPOT_SIZE});
  command.add_option("--min-spot-size", to.min_spot_size, "In pixels (default: 3)")->check(sizes);
  command.add_option("--max-spot-size", to.max_spot_size, "In pixels (default: 1000)")
      ->check(sizes);
}

// nanoBragg's flags have one dash, which CLI11 would read as bundles of letters. All long options
// of `simulate` take one value.
std::vector<std::string> take_nanobragg_flags(std::vector<std::string>& words) {
  std::vector<std::string> flags;
  if (words.empty()) return flags;
  if (words.front() == "check" || words.front() == "sfcalc") {
    const auto separator = std::find(words.begin(), words.end(), "--");
    if (separator != words.end()) flags.assign(separator + 1, words.end());
    words.erase(separator, words.end());
    for (const std::string& word : words) {
      if (word.size() > 1 && word[0] == '-' && word[1] >= 'A' && word != "-h")
        reject("{}: nanoBragg's flags go last, after --, and other options have two dashes", word);
    }
  } else if (words.front() == "simulate") {
    std::vector<std::string> own{words.front()};
    for (std::size_t n = 1; n < words.size(); ++n) {
      const std::string& word = words[n];
      if (word == "-h" || word == "-help" || word == "--help") {
        own.emplace_back("--help");
      } else if (!word.starts_with("--")) {
        flags.push_back(word);
      } else if (word != "--") {
        own.push_back(word);
        if (word.find('=') == std::string::npos && n + 1 < words.size()) own.push_back(words[++n]);
      }
    }
    words = own;
  }
  return flags;
}

// For an unknown command or option, the closest known one.
std::string suggestion_for(const CLI::App& program) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const CLI::App& command = chosen.empty() ? program : *chosen.front();
  std::vector<std::string> known;
  for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
  for (const CLI::App* subcommand : command.get_subcommands({}))
    known.push_back(subcommand->get_name());
  const std::vector<std::string> unknown = program.remaining(true);
  return unknown.empty() ? "" : suggestion(unknown.front(), known);
}

class CommandLine {
 public:
  CommandLine() {
    program_.set_version_flag("--version",
                              fmt::format("braggbench {} ({})", BRAGGBENCH_VERSION, kRevision));
    program_.require_subcommand(0, 1);
    program_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    program_.footer(
        "Exit status: 0 success; 1 disagreement, crash or hang; 2 bad input;\n"
        "3 a required port is unavailable, or nothing was checked.");
    add_harness_commands();
    add_report();
    add_simulate();
    add_check();
    add_sfcalc();
    add_integrate();
    add_list();
  }

  int execute(std::vector<std::string> words) {
    simulate_.recipe.flags = check_.recipe.flags = sfcalc_.flags = take_nanobragg_flags(words);
    if (words == std::vector<std::string>{"simulate"} && simulate_.recipe.flags.empty()) {
      reject("simulate needs nanoBragg's flags or --case; see braggbench simulate --help");
    }
    std::reverse(words.begin(), words.end());  // as CLI11 wants them
    try {
      program_.parse(words);
    } catch (const CLI::Success& request) {
      return program_.exit(request);
    } catch (const CLI::ParseError& error) {
      reject("{}{}", error.what(), suggestion_for(program_));
    }
    if (program_.get_subcommands().empty()) {
      fmt::print(stderr, "{}", program_.help());
      return kBadInput;
    }
    return actions_.at(program_.get_subcommands().front())();
  }

 private:
  CLI::App& add(const std::string& name, const std::string& help, const std::string& example,
                std::function<int()> action) {
    CLI::App* command = program_.add_subcommand(name, help);
    command->footer("Example:\n  braggbench " + example);
    actions_[command] = std::move(action);
    return *command;
  }

  void add_harness_commands() {
    CLI::App& run_command =
        add("run", "Validate and time ports, and write a report", "run --suite quick --out results",
            [this] { return run(harness_); });
    add_selection(run_command, harness_);
    add_timing(run_command, harness_.timing);
    run_command
        .add_option("--out", harness_.folder,
                    "For result.json, junit.xml and report.html (default: braggbench-results)")
        ->type_name("DIR");

    CLI::App& validate_command = add("validate", "Check ports against the reference",
                                     "validate --suite quick --require cuda --junit junit.xml",
                                     [this] { return validate(harness_); });
    add_selection(validate_command, harness_);
    validate_command.add_option("--json", harness_.json_file, "Write the result file")
        ->type_name("FILE");
    validate_command.add_option("--junit", harness_.junit_file, "Write JUnit XML")
        ->type_name("FILE");

    CLI::App& bench_command =
        add("bench", "Time the ports that pass",
            "bench --case mosaic-cpu --threads 1 --peer nanobragg=./nanoBragg",
            [this] { return bench(harness_); });
    add_selection(bench_command, harness_);
    add_timing(bench_command, harness_.timing);
    bench_command.add_option("--json", harness_.json_file, "Write the result file")
        ->type_name("FILE");
    bench_command
        .add_option("--peer", harness_.peer,
                    "Also judge and time a program with nanoBragg's flags, or gemmi's sum")
        ->type_name("nanobragg=PATH|gemmi");
    add_precision(bench_command, "--peer-precision", harness_.peer_precision,
                  "The peer's class (default: mixed)");
  }

  void add_report() {
    CLI::App& command =
        add("report", "Show result files on one page, with a porting study",
            "report reports/results --out study.html", [this] { return report(report_); });
    command.add_option("results", report_.results, "Result files, or folders of them")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->required();
    command.add_option("--out", report_.page_file, "The HTML page")->type_name("FILE")->required();
  }

  void add_simulate() {
    CLI::App& command = add(
        "simulate", "Simulate a diffraction image from nanoBragg's flags (docs/flags.md)",
        "simulate -cell 79 79 38 90 90 90 -default_F 100 -N 10 -misset 10 20 30 --png image.png",
        [this] { return simulate(simulate_); });
    add_recipe(command, simulate_.recipe);
    add_working_port(command, simulate_.port, simulate_.device);
    command.add_option("--png", simulate_.png_file, "Also write a picture")->type_name("FILE");
    command.add_option("--nexus", simulate_.nexus_file, "Also write NeXus with geometry, in fp64")
        ->type_name("FILE");
    command.add_option("--nexus-noise", simulate_.nexus_noise_file, "The same with Poisson counts")
        ->type_name("FILE");
  }

  void add_check() {
    CLI::App& command = add("check", "Judge an image that another program made",
                            "check floatimage.bin -- -cell 79 79 38 90 90 90 -default_F 100 -N 10",
                            [this] { return check(check_); });
    command.add_option("image", check_.image_file, "A float image, or an HDF5 file")->required();
    add_precision(command, "--precision", check_.precision,
                  "The class to hold it to (default: mixed)");
    command.add_option("--dataset", check_.dataset, "The image's path within an HDF5 file");
    add_recipe(command, check_.recipe);
    add_judging(command, check_.judge);
  }

  void add_sfcalc() {
    CLI::App& command =
        add("sfcalc", "Sum structure factors over a model's atoms (docs/structure-factors.md)",
            "sfcalc 1aki.pdb --dmin 2 --out F.mtz", [this] { return sfcalc(sfcalc_); });
    DirectSumRecipe& to = sfcalc_.recipe;
    FormFactorRecipe& form_factors = to.structure.form_factors;
    command.add_option("model", to.structure.file, "PDB or mmCIF, gzipped or not")->required();
    command.add_option("--indices", to.index_file, "h k l on each line; fractions are allowed")
        ->type_name("FILE");
    add_positive(command, "--dmin", to.dmin_A,
                 "Or all unique indices to this resolution; or a detector's flags after --");
    add_repeatable(command, "--out", sfcalc_.outputs, "FILE",
                   "TSV, or by its ending .mtz, .hkl, .h5; for a detector also .png, .bin, .nxs")
        ->required();
    const auto set_block = [&to](const std::vector<std::uint32_t>& cells) {
      to.block = {cells.at(0), cells.at(1), cells.at(2)};
    };
    command
        .add_option_function<std::vector<std::uint32_t>>("--block", set_block, "A block of cells")
        ->delimiter(',')
        ->expected(3)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
        ->check(CLI::Range(1, static_cast<int>(limits::kCellsAlongAxis)))
        ->type_name("NA,NB,NC");
    command.add_option("--cells", to.cell_shift_file, "A cell's fractional shift on each line")
        ->type_name("FILE");
    command.add_flag("--pack", to.pack, "Move each symmetry copy's centroid into the cell");
    command.add_option("--space-group", to.structure.space_group, "Replaces the file's");
    add_positive(command, "--energy", form_factors.energy_eV, "Compute f' and f'' for so many eV");
    add_repeatable(command, "--anomalous", form_factors.anomalous, "ELEMENT:FP:FPP",
                   "Give f' and f'' of an element");
    command.add_option("--ions", form_factors.ion_file, "Honour charges, with these coefficients")
        ->type_name("FILE");
    add_working_port(command, sfcalc_.port, sfcalc_.device);
  }

  void add_integrate() {
    CLI::App& command =
        add("integrate", "Sum the reflections on measured frames (docs/integrating.md)",
            "integrate integrated.expt --out reflections.tsv --out unmerged.mtz",
            [this] { return integrate(integrate_); });
    IntegrateArguments& to = integrate_;
    command.add_option("expt", to.expt_file, "A DIALS experiment list")->required();
    add_repeatable(command, "--out", to.outputs, "FILE", "TSV, or by its ending .mtz or .png")
        ->required();
    command.add_option("--spots", to.spots_file, "Also write the strong spots, as TSV")
        ->type_name("FILE");
    command.add_option("--png-frame", to.pictured_frame, "Which frame a PNG shows (default: 1)")
        ->check(CLI::Range(1, INT32_MAX));
    add_positive(command, "--gain", to.gain, "Detector units for a photon (default: the panels')");
    add_spot_criteria(command, to.criteria);
    add_positive(command, "--dmin", to.dmin_A, "Predict to this resolution, not to the corners");
    add_positive(command, "--sigma-m", to.widths.sigma_m_deg,
                 "The width of a sweep's rocking curve, in degrees (default: the profile's)");
    add_positive(command, "--half-mosaicity", to.widths.half_mosaicity_deg,
                 "Of a still, in degrees (default: the crystal's)");
    add_positive(command, "--domain-size", to.widths.domain_size_A,
                 "Of a still, in angstrom (default: the crystal's)");
    add_working_port(command, to.port, to.device);
  }

  void add_list() {
    CLI::App& command = add("list", "List the ports or the built-in cases", "list ports", [this] {
      return listed_ == "ports" ? list_ports(list_device_) : list_cases();
    });
    command.add_option("what", listed_)->required()->check(CLI::IsMember({"ports", "cases"}));
    add_device(command, list_device_);
  }

  CLI::App program_{"Is a port of a diffraction kernel right, and how fast is it here?",
                    "braggbench"};
  std::map<const CLI::App*, std::function<int()>> actions_;
  HarnessArguments harness_;
  ReportArguments report_;
  SimulateArguments simulate_;
  CheckArguments check_;
  SfcalcArguments sfcalc_;
  IntegrateArguments integrate_;
  std::string listed_;
  DeviceChoice list_device_;
};

}  // namespace

int dispatch(std::vector<std::string> words) { return CommandLine().execute(std::move(words)); }

}  // namespace braggbench::app
