// libFuzzer's entry points. docs/files.md says how to run it.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "support/input_error.hpp"
#include "tests/fuzz/damage.hpp"
#include "tests/fuzz/parsers.hpp"

namespace {

std::optional<braggbench::test::ParserTrial> trial;

// The corpus is named after its parser, and starts with that one's samples.
void open_corpus(const std::filesystem::path& corpus) {
  const auto& parser = braggbench::test::parser_named(corpus.filename().string());
  std::filesystem::create_directories(corpus);
  for (const std::string& sample : parser.samples)
    braggbench::write_file(corpus / braggbench::hash_of(sample), sample);
  trial.emplace(parser);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  try {
    const std::filesystem::path named = *count > 1 ? (*arguments)[1] : "";
    const bool is_folder = named.has_filename() && !std::filesystem::is_regular_file(named);
    open_corpus(is_folder ? named : named.parent_path());
  } catch (const braggbench::InputError& error) {
    fmt::print(stderr, "usage: fuzz FOLDER/PARSER[/FILE] [libFuzzer's flags]\n{}\n", error.what());
    std::exit(2);
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);

// Most of libFuzzer's own changes end as errors of syntax, so half are ours.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size,
                                               std::size_t room, unsigned seed) {
  braggbench::random::Draws draws(seed, 0);
  if (draws.chance(0.5)) return LLVMFuzzerMutate(bytes, size, room);
  char* text = reinterpret_cast<char*>(bytes);
  return braggbench::test::damaged({text, size}, draws).copy(text, room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string rule = trial->broken_rule({reinterpret_cast<const char*>(bytes), size});
  if (rule.empty()) return 0;
  fmt::print(stderr, "{}\n", rule);
  std::abort();
}
