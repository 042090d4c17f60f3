// A short, seeded stand-in for the fuzzer, and inputs on which that once failed.
#include "tests/fuzz/damage.hpp"

#include <gmock/gmock.h>

#include "tests/fuzz/parsers.hpp"
#include "tests/fuzz/saved_forms.hpp"

namespace braggbench::test {
namespace {

class EachParser : public testing::TestWithParam<std::string> {};

TEST_P(EachParser, ReadsItsSamplesAndReadsOrRefusesThemWhenDamaged) {
  const Parser& parser = parser_named(GetParam());
  const ParserTrial trial(parser);
  for (const std::string& sample : parser.samples) ASSERT_EQ(trial.read(sample).refusal, "");
  for (std::uint32_t number = 0; number < 200; ++number) {
    random::Draws draws(1, number);
    std::string bytes = parser.samples[number % parser.samples.size()];
    for (std::uint32_t n = draws.integer(1, 3); n > 0; --n) bytes = damaged(bytes, draws);
    SCOPED_TRACE(testing::PrintToString(bytes));
    ASSERT_EQ(trial.broken_rule(bytes), "");
  }
}

std::vector<std::string> parser_names() {
  std::vector<std::string> names;
  for (const Parser& parser : all_parsers()) names.push_back(parser.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(, EachParser, testing::ValuesIn(parser_names()),
                         [](const auto& test) { return test.param; });

TEST(Damage, WhatOnceBrokeAParserIsRefused) {
  struct Finding {
    const char* parser;
    const char* old;
    const char* fresh;
    const char* cause;
  };
  const std::vector<Finding> findings{
      {"case", "format_version = 1", "format_version = 1e30", "must be a whole number"},
      {"expt", "[0, 12, 0]", "[0, 12]", "real_space_b must have 3 items"},
      {"dump", "-1 0 0 0 1 2", "0 600 0 600 0 600", "wrong length"},
      {"result", "\"cores\": 16", "\"cores\": 1e30", "machine.cores must be a whole number"},
      {"result", "[0, 1]", "[0, 1e30]", "sample_process[1] must be a whole number"},
      {"result", "\"registers\": 32", "\"registers\": -1",
       "registers must be a whole number from 0"}};
  for (const Finding& finding : findings) {
    const Parser& parser = parser_named(finding.parser);
    const std::string bytes = with_each(parser.samples.front(), finding.old, finding.fresh);
    EXPECT_THAT(ParserTrial(parser).read(bytes).refusal, testing::HasSubstr(finding.cause))
        << finding.fresh;
  }
}

}  // namespace
}  // namespace braggbench::test
