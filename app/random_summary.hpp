// One row for all random problems of a kernel on a variant, with how tight the bounds were.
#pragma once

#include <map>
#include <string>

#include "bench/harness.hpp"
#include "validate/tightness.hpp"

namespace braggbench::app {

class RandomSummary {
 public:
  // As HarnessEvents::on_validated.
  void operator()(const Target& target, Judge& judge, const Validation& validation,
                  const Result& result);
  // Empty if there were no random problems.
  [[nodiscard]] std::string table() const;

 private:
  struct Row {
    std::size_t passed = 0;
    std::size_t failed = 0;
    Tightness tightness;
    bool is_judged_by_rules = false;
  };
  std::map<std::pair<std::string, std::string>, Row> rows_;  // by kernel and variant
};

}  // namespace braggbench::app
