// Each of our parsers behind one signature, for the fuzzer and for tests that treat them alike.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace braggbench::test {

struct Parser {
  enum class Format { table, document, binary };

  std::string name;
  Format format;
  std::vector<std::string> samples;  // all valid
  // What it read, as text to compare.
  std::string (*read)(const std::filesystem::path& path);
};

std::vector<Parser> table_parsers();
std::vector<Parser> document_parsers();
std::vector<Parser> binary_parsers();

const std::vector<Parser>& all_parsers();
const Parser& parser_named(std::string_view name);

struct Reading {
  std::string values;
  std::string refusal;  // the message of an InputError; any other exception passes through

  bool operator==(const Reading&) const = default;
};

// Gives a parser bytes as a file, whose name has a blank and an accent.
class ParserTrial {
 public:
  static constexpr const char* kFileName = "mes données";

  explicit ParserTrial(const Parser& parser) : parser_(parser) {}

  [[nodiscard]] Reading read(std::string_view bytes) const;
  // Which rule for all inputs these bytes break. Empty if none.
  [[nodiscard]] std::string broken_rule(std::string_view bytes) const;

 private:
  const Parser& parser_;
  TemporaryFolder folder_;
};

}  // namespace braggbench::test
