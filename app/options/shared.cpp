#include <cmath>
#include <random>

#include "app/console.hpp"
#include "app/options/command_line.hpp"
#include "formats/text/text_table.hpp"

namespace braggbench::app {
CLI::Validator number_that_is(const std::string& kind, const std::function<bool(double)>& is_such) {
  const auto check_number = [=](const std::string& text) {
    const double number = parse_number(text).value_or(NAN);
    if (!is_such(number)) return fmt::format("needs a number {}, not {}", kind, text);
    return number < 1e9 ? "" : "needs a number below 1e9, not " + text;
  };
  return {check_number, ""};
}

CLI::Validator above_zero() {
  return number_that_is("above 0", [](double number) { return number > 0; });
}

CLI::Validator not_negative() {
  return number_that_is("of 0 or more", [](double number) { return number >= 0; });
}

CLI::Validator whole_number(double least, double most) {
  const std::string range = fmt::format("from {:.0f} to {:.0f}", least, most);
  const auto rewrite = [=](std::string& text) {
    const double number = parse_number(text).value_or(NAN);
    if (!(number >= least && number <= most && number == std::rint(number)))
      return fmt::format("needs a whole number {}, not {}", range, text);
    text = std::to_string(std::llrint(number));  // CLI11 would read 010 as octal
    return std::string();
  };
  return {rewrite, range};
}

void add_positive(CLI::App& command, const std::string& name, std::optional<double>& value,
                  const std::string& help) {
  command.add_option(name, value, help)->check(above_zero());
}

void add_precision(CLI::App& command, const std::string& name, Precision& precision,
                   const std::string& help) {
  const auto choose = [&precision](const std::string& text) {
    precision = precision_named(text).value();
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

void add_device(CLI::App& command, int& device, int& threads) {
  command.add_option("--device", device, "Which GPU, from 0")->transform(whole_number(0, 1023));
  command.add_option("--threads", threads, "Threads of a CPU port (default: all)")
      ->transform(whole_number(1, 4096));
}

void add_judging(CLI::App& command, JudgeOptions& judge) {
  command.add_flag("--full", judge.full, "Put every element before the reference itself");
  judge.seed = std::random_device()() % INT32_MAX;
  command
      .add_option("--seed", judge.seed, "Chooses samples and siblings (default: new for each run)")
      ->transform(whole_number(0, INT32_MAX));
}

void add_min_effect(CLI::App& command, double& percent) {
  command.add_option("--min-effect", percent, "The least change of time that matters (default: 5)")
      ->type_name("PERCENT")
      ->check(not_negative());
}

void add_recipe(CLI::App& command, RecipeArguments& to) {
  command.add_option("--case", to.case_name, "A built-in case or a TOML file; flags override it")
      ->type_name("NAME_OR_FILE");
  command.add_option("--model", to.model, "physical, nanobragg or cctbx (docs/simulate.md)");
  CLI::Option* structure = command
                               .add_option("--structure", to.structure.file,
                                           "A PDB or CIF file, in place of -hkl and -cell")
                               ->type_name("FILE");
  command.add_option("--space-group", to.structure.space_group, "Replaces the structure's")
      ->needs(structure);
  add_repeatable(command, "--anomalous", to.structure.form_factors.anomalous, "ELEMENT:FP:FPP",
                 "Give f' and f'' of one of its elements")
      ->needs(structure);
  add_repeatable(command, "--background", to.layers, "MATERIAL:MM[:DENSITY:MW]",
                 "Adds a thickness of water, air or a .stol file's material");
  add_repeatable(command, "--mtz-columns", to.mtz_columns, "LABEL[,LABEL]",
                 "Of an MTZ file given to -hkl: F, or F(+),F(-)")
      ->delimiter(',');
}

void add_engine(CLI::App& command, EngineOptions& engine) {
  command
      .add_option("--port", engine.port,
                  "Default: the fastest available, tuned, or gridded for a large sum")
      ->type_name("NAME_OR_PATH[:VARIANT]");
  add_device(command, engine.device, engine.threads);
  engine.log.on_message = say;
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
  const CLI::Validator sizes = whole_number(1, BB_MOST_SPOT_SIZE);
  command.add_option("--min-spot-size", to.min_spot_size, "In pixels (default: 3)")
      ->transform(sizes);
  command.add_option("--max-spot-size", to.max_spot_size, "In pixels (default: 1000)")
      ->transform(sizes);
}

void add_prediction(CLI::App& command, std::optional<double>& dmin_A, SpotWidths& widths) {
  add_positive(command, "--dmin", dmin_A,
               "Predict to this resolution, not to the detector's limit");
  add_positive(
      command, "--sigma-m", widths.sigma_m_deg,
      "The width of a sweep's rocking curve, in degrees (default: the profile's, or estimated)");
  add_positive(command, "--half-mosaicity", widths.half_mosaicity_deg,
               "Of a still, in degrees (default: the crystal's, or estimated)");
  add_positive(command, "--domain-size", widths.domain_size_A,
               "Of a still, in angstrom (default: the crystal's, or estimated)");
}

}  // namespace braggbench::app
