#include "runtime/command.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>
#include <utility>

#include <unistd.h>

#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kProblemMark = "{problem}";
constexpr std::string_view kOutputMark = "{output}";
constexpr std::string_view kFlagsMark = "{flags}";

bool is_file(const fs::path& path) {
  std::error_code is_no_name;
  return fs::is_regular_file(path, is_no_name);
}

bool is_runnable(const fs::path& path) { return is_file(path) && access(path.c_str(), X_OK) == 0; }

fs::path find_program(const std::string& word) {
  if (word.find('/') != std::string::npos) {
    if (!is_runnable(word)) reject("'{}' is not a program that can be run", word);
    return fs::absolute(word);
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path == nullptr ? "" : search_path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_runnable(fs::path(folder) / word)) return fs::absolute(fs::path(folder) / word);
  }
  reject("there is no program '{}' on the PATH{}", word,
         is_runnable(word) ? "; for the one in this folder, write ./" + word : "");
}

bool has(const std::string& word, std::string_view mark) {
  return word.find(mark) != std::string::npos;
}

bool is_placeholder(const std::string& word) {
  return has(word, kProblemMark) || has(word, kOutputMark) || word == kFlagsMark;
}

}  // namespace

Command Command::parse(std::string_view text) {
  Words words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t n = 0; n < text.size(); ++n) {
    const char letter = text[n];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word && std::string_view("<>|&;").find(letter) != std::string_view::npos)
      reject("exec: runs no shell, so it has no '{}'; put such a command into a script", letter);
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const char next = n + 1 < text.size() ? text[n + 1] : '\0';
    if (letter == '\\' && next != '\0' &&
        (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += text[++n];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) reject("exec: the quote {} is not closed", quote);
  return Command(std::move(words));
}

Command::Command(Words words) : words_(std::move(words)) {
  const auto any_has = [&](std::string_view mark) {
    return std::ranges::any_of(words_, [&](const std::string& word) { return has(word, mark); });
  };
  if (takes_flags() ? any_has(kProblemMark) || any_has(kOutputMark)
                    : !any_has(kProblemMark) || !any_has(kOutputMark)) {
    reject("exec: needs {} and {} in its command, or else the word {} alone", kProblemMark,
           kOutputMark, kFlagsMark);
  }
  program_ = find_program(words_.front());
}

bool Command::takes_flags() const { return std::ranges::find(words_, kFlagsMark) != words_.end(); }

std::string Command::name() const {
  const std::set<fs::path> script_endings{".jl", ".py", ".R", ".sh"};
  fs::path named = words_.front();
  for (auto word = words_.begin(); !is_placeholder(*word); ++word) {
    if (is_runnable(*word) || script_endings.contains(fs::path(*word).extension())) named = *word;
  }
  return named.stem();
}

std::string Command::text() const {
  std::string text;
  for (const std::string& word : words_) text += (text.empty() ? "" : " ") + for_shell(word);
  return text;
}

std::string Command::hash() const {
  std::string hashes = hash_of(read_file(program_).content);
  for (auto word = words_.begin() + 1; word != words_.end(); ++word) {
    if (is_file(*word) && access(word->c_str(), R_OK) == 0)
      hashes += hash_of(read_file(*word).content);
  }
  return hash_of(hashes);
}

Command::Words Command::with_files(const fs::path& problem, const fs::path& output) const {
  Words words{program_};
  for (auto word = words_.begin() + 1; word != words_.end(); ++word) {
    std::string& filled = words.emplace_back();
    for (std::string_view rest = *word; !rest.empty();) {
      if (rest.starts_with(kProblemMark)) {
        filled += problem;
        rest.remove_prefix(kProblemMark.size());
      } else if (rest.starts_with(kOutputMark)) {
        filled += output;
        rest.remove_prefix(kOutputMark.size());
      } else {
        filled += rest.front();
        rest.remove_prefix(1);
      }
    }
  }
  return words;
}

Command::Words Command::with_flags(const Words& flags) const {
  Words words{program_};
  for (auto word = words_.begin() + 1; word != words_.end(); ++word) {
    if (*word == kFlagsMark) {
      words.insert(words.end(), flags.begin(), flags.end());
    } else {
      words.push_back(is_file(*word) ? fs::absolute(*word).string() : *word);
    }
  }
  return words;
}

std::string for_shell(const std::string& word) {
  const auto is_safe = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("-_./:").find(letter) != std::string_view::npos;
  };
  if (word == kProblemMark || word == kOutputMark || word == kFlagsMark ||
      (!word.empty() && std::ranges::all_of(word, is_safe))) {
    return word;
  }
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace braggbench
