// The command of a program that stands in for a port. docs/programs.md gives the rules.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace braggbench {

class Command {
 public:
  using Words = std::vector<std::string>;

  // Splits the text at blanks, and honours quotes and backslashes as a shell does.
  static Command parse(std::string_view text);
  // Throws an InputError if its program cannot be run, or if it lacks a placeholder.
  explicit Command(Words words);

  // Whether it takes nanoBragg's flags in place of a problem file.
  [[nodiscard]] bool takes_flags() const;
  // That of the last program or script before the first placeholder, without its ending.
  [[nodiscard]] std::string name() const;
  // As `parse` takes it.
  [[nodiscard]] std::string text() const;
  // Of its program, and of each file that a word names.
  [[nodiscard]] std::string hash() const;

  [[nodiscard]] Words with_files(const std::filesystem::path& problem,
                                 const std::filesystem::path& output) const;
  // For another working folder. Files are then named by their whole paths.
  [[nodiscard]] Words with_flags(const Words& flags) const;

  bool operator==(const Command&) const = default;

 private:
  Words words_;
  std::filesystem::path program_;
};

// One word for a POSIX shell.
std::string for_shell(const std::string& word);

}  // namespace braggbench
