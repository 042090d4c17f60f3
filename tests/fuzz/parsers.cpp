#include "tests/fuzz/parsers.hpp"

#include <fstream>

#include "support/input_error.hpp"
#include "tests/fuzz/saved_forms.hpp"

namespace braggbench::test {
namespace {

// And is not compressed.
bool has_unix_lines(std::string_view bytes) {
  return bytes.find_first_of("\r\x8B") == std::string_view::npos && !bytes.starts_with("BZh");
}

}  // namespace

const std::vector<Parser>& all_parsers() {
  static const std::vector<Parser> all = [] {
    std::vector<Parser> joined;
    for (const auto& group : {table_parsers(), document_parsers(), binary_parsers()})
      joined.insert(joined.end(), group.begin(), group.end());
    return joined;
  }();
  return all;
}

const Parser& parser_named(std::string_view name) {
  std::string names;
  for (const Parser& parser : all_parsers()) {
    if (parser.name == name) return parser;
    names += " " + parser.name;
  }
  reject("'{}' is none of the parsers:{}", name, names);
}

Reading ParserTrial::read(std::string_view bytes) const {
  const std::filesystem::path path = folder_.path() / kFileName;
  std::filesystem::remove(path);  // a file that is overwritten would be flushed to the disk
  std::ofstream(path, std::ios::binary) << bytes;
  try {
    return {parser_.read(path), {}};
  } catch (const InputError& error) {
    return {{}, error.what()};
  }
}

std::string ParserTrial::broken_rule(std::string_view bytes) const {
  const Reading reading = read(bytes);
  if (parser_.format == Parser::Format::binary) return {};
  const auto says = [&](const char* part) {
    return reading.refusal.find(part) != std::string::npos;
  };
  if (!reading.refusal.empty() && !says(kFileName) && !says("over the limit"))
    return "a refusal does not name the file: " + reading.refusal;
  if (has_unix_lines(bytes) && read(as_on_windows(bytes)) != reading)
    return "CRLF and a byte-order mark change what is read";
  return {};
}

}  // namespace braggbench::test
