#include "validate/faults/selftest.hpp"

#include <cstdio>

#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "support/files.hpp"

namespace braggbench::app {

int selftest(const std::optional<std::string>& json_file) {
  const std::vector<Case> cases = built_in_cases();
  if (json_file) {
    claim_named_outputs({*json_file});
    require_ending("--json", *json_file, {".json"});
  }

  Selftest put_through_gate(cases, show_progress);
  std::vector<FaultOutcome> outcomes;
  std::size_t caught = 0;
  fmt::print("{}", selftest_heading());
  for (const Fault& fault : known_faults()) {
    const FaultOutcome& outcome = outcomes.emplace_back(put_through_gate(fault));
    caught += outcome.is_caught() ? 1 : 0;
    clear_progress();
    fmt::print("{}", selftest_rows(outcome));
    std::fflush(stdout);
  }
  fmt::print("\n{} of {} faults caught\n", caught, outcomes.size());
  std::fflush(stdout);
  if (json_file) write_file(*json_file, selftest_json(outcomes));
  return caught == outcomes.size() ? kSuccess : kDisagreement;
}

}  // namespace braggbench::app
