#include <fmt/core.h>

#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "reports/text.hpp"

namespace braggbench {
namespace {

// The element that says a test did not pass.
std::string_view element_for(Status status) {
  if (status == Status::fail) return "failure";
  return is_failure(status) ? "error" : "skipped";
}

std::string test_case(const Result& result) {
  const std::vector<double>& seconds = result.timing.kernel_seconds;
  const std::string opening =
      fmt::format(R"(    <testcase classname="{}" name="{}"{})", escape_markup(target_name(result)),
                  escape_markup(result.case_name),
                  seconds.empty() ? "" : fmt::format(R"( time="{:.6f}")", median(seconds)));
  const Verdict& verdict = result.verdict;
  if (verdict.status == Status::pass) return opening + "/>\n";
  const std::string diagnosis = escape_markup_lines(result.diagnosis);
  return fmt::format("{0}>\n      <{1} message=\"{2}: {3}\">{4}</{1}>\n    </testcase>\n", opening,
                     element_for(verdict.status), name_of(verdict.status),
                     escape_markup(verdict.reason), diagnosis);
}

}  // namespace

std::string junit_xml(const Run& run) {
  std::string cases;
  for (const Result& result : run.results) cases += test_case(result);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="braggbench" tests="{}" failures="{}" errors="{}" skipped="{}" timestamp="{}">
{}  </testsuite>
</testsuites>
)",
                     run.results.size(), run.count(Status::fail),
                     run.count(Status::crash) + run.count(Status::timeout),
                     run.count(Status::unsupported) + run.count(Status::unavailable),
                     escape_markup(run.started), cases);
}

}  // namespace braggbench
