// Runs the pages of the manual as they are printed. Its user defines SOURCE_FOLDER.
//
// A command is a line that is indented by four blanks, outside listings. It must exit with 0,
// unless it ends in a comment such as "# exits with 1". A listing that is a whole file names it
// after its language.
#pragma once

#include <functional>
#include <optional>
#include <regex>
#include <sstream>
#include <string>

#include <fmt/format.h>

#include "tests/helpers/program.hpp"

namespace braggbench::test {

struct ManualPage {
  explicit ManualPage(const std::string& name) : text(read_file(SOURCE_FOLDER "/" + name).content) {
    std::istringstream lines(text);
    std::optional<std::string> listing;  // its file's name, which may be empty
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("```")) {
        const Words words = split_on_blanks(line);
        listing = listing ? std::nullopt : std::optional(words.size() > 1 ? words[1] : "");
      } else if (listing) {
        if (!listing->empty()) files[*listing] += line + "\n";
      } else if (!commands.empty() && commands.back().ends_with('\\')) {
        commands.back() += "\n" + line;
      } else if (line.starts_with("    ")) {
        commands.push_back(line.substr(4));
      }
    }
  }

  // In one shell, which stops at the first wrong exit status. HOME is the workspace. `ending` gives
  // words to add to a command.
  [[nodiscard]] Outcome run_in(
      Workspace& workspace, const std::string& preamble = "",
      const std::function<std::string(const std::string&)>& ending = {}) const {
    for (const auto& [name, content] : files) workspace.write(name, content);
    std::string script = preamble + "\n";
    for (const std::string& line : commands) {
      std::smatch status;
      const bool fails = std::regex_search(line, status, std::regex("# exits with (\\d+)$"));
      const std::string command = fails ? status.prefix().str() : line;
      script += fmt::format("set -x; {} {}\n[ $? = {} ] || exit 99\n", command,
                            ending ? ending(command) : "", fails ? status.str(1) : "0");
    }
    workspace.link("build", installation_root());
    workspace.program = "/usr/bin/env";
    workspace.environment["HOME"] = workspace.path("");
    return workspace.run("bash -c", {script});
  }

  std::string text;
  Words commands;
  std::map<std::string, std::string> files;  // by name
};

}  // namespace braggbench::test
