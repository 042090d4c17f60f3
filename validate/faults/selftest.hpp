// Puts each known fault through the gate. docs/validate.md says what counts as a catch.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "validate/cases.hpp"
#include "validate/faults/faults.hpp"
#include "validate/port_validation.hpp"

namespace braggbench {

struct Catch {
  std::string case_name;
  Verdict verdict;

  // The worst error as a multiple of its bound, unless it failed in another way.
  [[nodiscard]] std::optional<double> margin() const;
};

struct FaultOutcome {
  Fault fault;
  std::vector<Catch> catches;  // by a quick case, then by its large case
  std::string escape;          // why it does not count as caught; empty if it does

  [[nodiscard]] bool is_caught() const { return escape.empty(); }
};

// Whether the fault, and nothing else, explains the verdict.
bool is_catch(const Fault& fault, const Verdict& verdict);

// It keeps each case's problem and judge for the faults that follow.
class Selftest {
 public:
  using Progress = std::function<void(const std::string& activity)>;

  // `control` is the variant that must pass a case before that case can catch anything.
  Selftest(std::vector<Case> cases, Progress on_progress, std::string control = kNoFault);

  FaultOutcome operator()(const Fault& fault);

 private:
  struct JudgedCase {
    explicit JudgedCase(const Case& source);

    BuiltCase built;
    ProblemFamily family;
    std::map<bool, std::optional<Verdict>> controls;  // by Fault::is_timed
  };

  [[nodiscard]] std::vector<const Case*> quick_cases_for(const Fault& fault) const;
  [[nodiscard]] std::vector<const Case*> cases_named(const std::string& name) const;
  void try_cases(const std::vector<const Case*>& cases, const std::string& their_name,
                 FaultOutcome& outcome);
  Verdict verdict_on(const Case& source, const Fault& fault);

  std::vector<Case> cases_;
  Progress on_progress_;
  std::string control_;
  PortFacts port_;
  std::map<std::string, JudgedCase> judged_;
};

// The outcomes as a table and as JSON.
std::string selftest_heading();
// A line for each catch, and one for an escape.
std::string selftest_rows(const FaultOutcome& outcome);
std::string selftest_json(const std::vector<FaultOutcome>& outcomes);

}  // namespace braggbench
