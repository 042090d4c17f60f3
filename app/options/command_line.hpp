// The commands that the program has, and the options that several of them share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "app/commands.hpp"

namespace braggbench::app {

class CommandLine {
 public:
  CommandLine();

  CLI::App& add(const std::string& name, const std::string& help, const std::string& example,
                std::function<int()> action);

  // Room for a command's arguments, which lasts as long as the command line.
  template <class Arguments>
  Arguments& hold() {
    return *static_cast<Arguments*>(held_.emplace_back(std::make_shared<Arguments>()).get());
  }

  // The flags with one dash, once the line is parsed.
  [[nodiscard]] const std::vector<std::string>& nanobragg_flags() const { return flags_; }

  int execute(std::vector<std::string> words);

 private:
  CLI::App program_{"Is a port of a diffraction kernel right, and how fast is it here?",
                    "braggbench"};
  std::map<const CLI::App*, std::function<int()>> actions_;
  std::vector<std::shared_ptr<void>> held_;
  std::vector<std::string> flags_;
};

void add_harness_commands(CommandLine& line);
void add_check_commands(CommandLine& line);
void add_result_commands(CommandLine& line);
void add_working_commands(CommandLine& line);
void add_frame_commands(CommandLine& line);
void add_service_commands(CommandLine& line);
void add_campaign_command(CommandLine& line);

// `kind` completes the message "needs a number ...".
CLI::Validator number_that_is(const std::string& kind, const std::function<bool(double)>& is_such);
CLI::Validator above_zero();
CLI::Validator not_negative();
// For Option::transform.
CLI::Validator whole_number(double least, double most);
void add_positive(CLI::App& command, const std::string& name, std::optional<double>& value,
                  const std::string& help);
void add_precision(CLI::App& command, const std::string& name, Precision& precision,
                   const std::string& help);
CLI::Option* add_repeatable(CLI::App& command, const std::string& name,
                            std::vector<std::string>& values, const std::string& value_name,
                            const std::string& help);
void add_device(CLI::App& command, int& device, int& threads);
void add_engine(CLI::App& command, EngineOptions& engine);
void add_spot_criteria(CLI::App& command, SpotCriteria& to);
void add_prediction(CLI::App& command, std::optional<double>& dmin_A, SpotWidths& widths);
void add_judging(CLI::App& command, JudgeOptions& judge);
void add_min_effect(CLI::App& command, double& percent);
void add_recipe(CLI::App& command, RecipeArguments& to);

}  // namespace braggbench::app
