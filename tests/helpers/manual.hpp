// The listings and commands that the README and docs/ print. Its user defines SOURCE_FOLDER.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "tests/helpers/program.hpp"

namespace braggbench::test {

inline std::string manual_page(const std::string& name) {
  return read_file(SOURCE_FOLDER "/" + name).content;
}

// The page's first listing in that language.
inline std::string listing_in(const std::string& name, const std::string& language) {
  const std::string text = manual_page(name);
  const std::size_t start = text.find('\n', text.find("```" + language + "\n"));
  return text.substr(start, text.find("```", start) - start);
}

// The indented lines outside listings.
inline Words commands_in(const std::string& name) {
  std::istringstream lines(manual_page(name));
  Words commands;
  bool in_listing = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) in_listing = !in_listing;
    if (!in_listing && line.starts_with("    ")) commands.push_back(line.substr(4));
  }
  return commands;
}

// The arguments of the page's first braggbench command that starts so.
inline std::string example_in(const std::string& name, const std::string& start) {
  for (const std::string& command : commands_in(name)) {
    if (command.starts_with("braggbench " + start)) return command.substr(command.find(start));
  }
  throw std::runtime_error(name + " has no example of " + start);
}

}  // namespace braggbench::test
