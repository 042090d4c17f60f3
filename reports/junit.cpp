#include <algorithm>

#include <fmt/core.h>

#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "reports/text.hpp"

namespace braggbench {
namespace {

// The element that says a test did not pass; empty if it did.
std::string_view element_for(const Result& result) {
  const Status status = result.verdict.status;
  if (!result.fails_the_gate()) return status == Status::pass ? "" : "skipped";
  return status == Status::crash || status == Status::timeout ? "error" : "failure";
}

std::string test_case(const Result& result) {
  const std::vector<double>& seconds = result.timing.kernel_seconds;
  const std::string opening =
      fmt::format(R"(    <testcase classname="{}" name="{}"{})", escape_markup(target_name(result)),
                  escape_markup(result.case_name),
                  seconds.empty() ? "" : fmt::format(R"( time="{:.6f}")", median(seconds)));
  const std::string_view element = element_for(result);
  if (element.empty() && !result.expectation) return opening + "/>\n";
  const std::string message = escape_markup(finding_of(result));
  if (element.empty())
    return fmt::format("{}>\n      <system-out>{}</system-out>\n    </testcase>\n", opening,
                       message);
  return fmt::format("{0}>\n      <{1} message=\"{2}: {3}\">{4}</{1}>\n    </testcase>\n", opening,
                     element, name_of(result.verdict.status), message,
                     escape_markup_lines(result.diagnosis));
}

}  // namespace

std::string junit_xml(const Run& run) {
  std::string cases;
  for (const Result& result : run.results) cases += test_case(result);
  const auto count = [&](std::string_view element) {
    return std::count_if(run.results.begin(), run.results.end(),
                         [&](const Result& result) { return element_for(result) == element; });
  };
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="braggbench" tests="{}" failures="{}" errors="{}" skipped="{}" timestamp="{}">
{}  </testsuite>
</testsuites>
)",
                     run.results.size(), count("failure"), count("error"), count("skipped"),
                     escape_markup(run.started), cases);
}

}  // namespace braggbench
