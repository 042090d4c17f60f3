// The outcomes of a selftest, as a table and as JSON.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "revision.hpp"
#include "validate/faults/selftest.hpp"

namespace braggbench {
namespace {

std::string selftest_line(std::string_view fault, std::string_view kernel,
                          std::string_view precision, std::string_view case_name,
                          std::string_view margin) {
  return fmt::format("{:<29} {:<14} {:<5} {:<26} {}\n", fault, kernel, precision, case_name,
                     margin);
}

std::string margin_text(const Catch& found) {
  const Verdict& verdict = found.verdict;
  if (verdict.status == Status::crash) return "crash: " + verdict.reason;
  if (verdict.wrong == 0 || verdict.breaks_rules) return verdict.reason;
  if (verdict.bound_used == 0) return fmt::format("{} NaN or unwritten", verdict.wrong);
  const std::string size =
      found.margin() ? fmt::format("{:.2g} x the bound", *found.margin()) : "not the exact value";
  return fmt::format("{}; {} of {} wrong", size, verdict.wrong, verdict.checked);
}

nlohmann::ordered_json catch_json(const Catch& found) {
  const Verdict& verdict = found.verdict;
  nlohmann::ordered_json margin;
  if (found.margin()) margin = *found.margin();
  return {{"case", found.case_name},    {"status", name_of(verdict.status)},
          {"margin", margin},           {"wrong", verdict.wrong},
          {"checked", verdict.checked}, {"elements", verdict.elements},
          {"reason", verdict.reason}};
}

nlohmann::ordered_json outcome_json(const FaultOutcome& outcome) {
  const Fault& fault = outcome.fault;
  nlohmann::ordered_json json{{"name", fault.name},
                              {"caught", outcome.is_caught()},
                              {"kernel", fault.kernel},
                              {"precision", name_of(fault.precision)},
                              {"description", fault.description},
                              {"catches", nlohmann::ordered_json::array()},
                              {"escape", nullptr}};
  for (const Catch& found : outcome.catches) json["catches"].push_back(catch_json(found));
  if (!outcome.is_caught()) json["escape"] = outcome.escape;
  return json;
}

}  // namespace

std::string selftest_heading() {
  return selftest_line("fault", "kernel", "class", "caught by", "margin");
}

std::string selftest_rows(const FaultOutcome& outcome) {
  const Fault& fault = outcome.fault;
  const auto line = [&](std::string_view case_name, std::string_view margin) {
    return selftest_line(fault.name, fault.kernel, name_of(fault.precision), case_name, margin);
  };
  std::string rows;
  for (const Catch& found : outcome.catches) rows += line(found.case_name, margin_text(found));
  return outcome.is_caught() ? rows : rows + line("ESCAPED", outcome.escape);
}

std::string selftest_json(const std::vector<FaultOutcome>& outcomes) {
  nlohmann::ordered_json json{{"format_version", 1}, {"build", {{"commit", kRevision}}}};
  for (const FaultOutcome& outcome : outcomes) json["faults"].push_back(outcome_json(outcome));
  return json.dump(2) + "\n";
}

}  // namespace braggbench
