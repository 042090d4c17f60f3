// The words that follow a flag, read as checked values.
#pragma once

#include <cmath>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "experiment/nanobragg/flags.hpp"
#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {

class FlagValues {
 public:
  FlagValues(std::vector<std::string> words, std::filesystem::path folder)
      : words_(std::move(words)), folder_(std::move(folder)) {}

  [[nodiscard]] bool at_end() const { return next_ == words_.size(); }
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  const std::string& next_flag() { return words_[flag_ = next_++]; }

  [[nodiscard]] bool next_is_number() const {
    return !at_end() && parse_number(words_[next_]).has_value();
  }

  // Takes the next word if it starts so.
  bool accept(std::string_view start) {
    const bool found = !at_end() && words_[next_].starts_with(start);
    if (found) ++next_;
    return found;
  }

  std::string& word() {
    if (at_end()) reject("{} lacks a value", words_[flag_]);
    return words_[next_++];
  }

  std::string file_name() {
    const std::string& name = word();
    require(!name.empty() && !name.starts_with('-'), "a file name");
    return name;
  }

  std::string input_file() {
    const std::string name = relative_to(folder_, file_name());
    return words_[next_ - 1] = name;
  }

  double number() {
    const std::optional<double> value = parse_number(word());
    require(value && std::abs(*value) <= limits::kMagnitude, "a finite number");
    return value.value_or(0);
  }

  double positive() {
    const double value = number();
    require(value >= 1 / limits::kMagnitude, "a number above 0");
    return value;
  }

  double not_negative() {
    const double value = number();
    require(value >= 0, "a number of at least 0");
    return value;
  }

  int integer(int least = -std::numeric_limits<int>::max()) {
    const double value = number();
    require(value == std::floor(value) && std::abs(value) <= std::numeric_limits<int>::max(),
            "a whole number below 2^31");
    require(value >= least, fmt::format("a whole number of at least {}", least));
    return static_cast<int>(value);
  }

  // nanoBragg takes a count of 0 as not given.
  std::optional<int> count() {
    const int value = integer(0);
    return value == 0 ? std::nullopt : std::optional(value);
  }

  Triple triple() { return {number(), number(), number()}; }

  void require(bool condition, std::string_view expected) const {
    if (!condition) reject("{} needs {}, not '{}'", words_[flag_], expected, words_[next_ - 1]);
  }

 private:
  std::vector<std::string> words_;
  std::filesystem::path folder_;
  std::size_t next_ = 0;
  std::size_t flag_ = 0;
};

}  // namespace braggbench
