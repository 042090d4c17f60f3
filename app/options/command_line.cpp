#include "app/options/command_line.hpp"

#include <algorithm>

#include "revision.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {
namespace {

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

}  // namespace

CommandLine::CommandLine() {
  program_.set_version_flag("--version",
                            fmt::format("braggbench {} ({})", BRAGGBENCH_VERSION, kRevision));
  program_.require_subcommand(0, 1);
  program_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
#if CLI11_VERSION_MAJOR > 2 || CLI11_VERSION_MINOR >= 6
  program_.get_formatter()->enable_footer_formatting(false);  // it would break the examples' lines
#endif
  program_.footer(
      "Exit status: 0 success; 1 disagreement, crash or hang; 2 bad input;\n"
      "3 a required port is unavailable, nothing was checked, or no lattice was found.");
  add_harness_commands(*this);
  add_check_commands(*this);
  add_result_commands(*this);
  add_working_commands(*this);
  add_frame_commands(*this);
  add_service_commands(*this);
  add_campaign_command(*this);
}

CLI::App& CommandLine::add(const std::string& name, const std::string& help,
                           const std::string& example, std::function<int()> action) {
  CLI::App* command = program_.add_subcommand(name, help);
  command->footer("Example:\n  braggbench " + example);
  actions_[command] = std::move(action);
  return *command;
}

int CommandLine::execute(std::vector<std::string> words) {
  flags_ = take_nanobragg_flags(words);
  if (words == std::vector<std::string>{"simulate"} && flags_.empty()) {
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

int dispatch(std::vector<std::string> words) { return CommandLine().execute(std::move(words)); }

}  // namespace braggbench::app
