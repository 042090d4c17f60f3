#include "reports/text.hpp"

#include <fmt/core.h>

#include "reports/escape.hpp"

namespace braggbench {
std::string trimmed_line(std::string text) {
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

std::string indented_line(std::string_view text) { return "    " + printable(text) + "\n"; }

std::string case_and_port_columns(std::string_view case_name, std::string_view port) {
  return fmt::format("{:<27} {:<22}", printable(case_name), printable(port));
}

std::string time_text(double seconds) {
  if (seconds >= 100) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  if (seconds >= 0.9995e-4) return fmt::format("{:.3g} ms", 1e3 * seconds);
  return fmt::format("{:.3g} us", 1e6 * seconds);
}

std::string median_time(const std::vector<double>& seconds) {
  return seconds.empty() ? "" : time_text(median(seconds));
}

std::string label_of(TimeBasis basis) {
  if (basis == TimeBasis::kernel) return {};
  return basis == TimeBasis::stated ? "kernel time by its own word" : "time of the whole process";
}

std::string percent_change(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

std::string percent_change_with_interval(const Ratio& ratio) {
  return fmt::format("{} ({} to {})", percent_change(ratio.estimate), percent_change(ratio.low),
                     percent_change(ratio.high));
}

std::string threads_text(int threads) {
  return fmt::format("{} thread{}", threads, threads == 1 ? "" : "s");
}

std::string date_of(const Run& run) { return run.started.substr(0, 10); }

std::string commit_range(const std::string& before, const std::string& after) {
  return before == after ? "within commit " + after : fmt::format("commits {}..{}", before, after);
}

std::string target_name(const std::string& port, const std::string& variant) {
  return variant.empty() ? port : port + ":" + variant;
}

std::string target_name(const Result& result) { return target_name(result.port, result.variant); }

std::string title_of(const Result& result) {
  return result.case_name + " on " + target_name(result);
}

std::string finding_of(const Result& result) {
  const std::string& reason = result.verdict.reason;
  if (!result.expectation) return reason;
  return reason + (reason.empty() ? "" : "; ") + result.expectation->text();
}

ResultCells::ResultCells(const Result& result)
    : target(target_name(result)),
      kernel_time(median_time(result.timing.kernel_seconds)),
      end_to_end_time(median_time(result.timing.end_to_end_seconds)),
      process_time(median_time(result.timing.process_seconds)) {
  const Verdict& verdict = result.verdict;
  if (verdict.rel_l2) rel_l2 = *verdict.rel_l2 == 0 ? "0" : fmt::format("{:.1e}", *verdict.rel_l2);
  if (verdict.checked > 0) checked = verdict.covers_all() ? "all" : std::to_string(verdict.checked);
  if (const Agreement& agreement = verdict.agreement;
      agreement.elements > 0 && verdict.status == Status::pass) {
    coverage =
        fmt::format("{} elements by the reference; {} agree with {} within {:.2g}", verdict.checked,
                    agreement.elements, agreement.witness, agreement.relative_tolerance);
  }
  if (result.limit)
    limit = fmt::format("{:.{}f}% of {}", 100 * result.limit->fraction,
                        result.limit->fraction < 0.1 ? 1 : 0, result.limit->resource);
  if (!kernel_time.empty()) {
    nominal_rate = fmt::format(
        "{:.1e} {}/s", result.work.count / median(result.timing.kernel_seconds), result.work.unit);
  }
}

std::string summary_of(const Run& run) {
  std::string summary =
      fmt::format("{} passed, {} failed", run.count(Status::pass), run.count(Status::fail));
  const auto add = [&](Status status, std::string_view words) {
    if (run.count(status) > 0) summary += fmt::format(", {} {}", run.count(status), words);
  };
  add(Status::crash, "crashed");
  add(Status::timeout, "timed out");
  add(Status::unsupported, "unsupported");
  add(Status::unavailable, "unavailable");
  if (const std::size_t count = run.count(Expectation::excused); count > 0)
    summary += fmt::format("; {} as expected", count);
  if (const std::size_t count = run.count(Expectation::shortfall); count > 0)
    summary += fmt::format("; {} short of the policy", count);
  if (const std::size_t count = run.count(Expectation::unexpected_pass); count > 0)
    summary += fmt::format("; {} passed unexpectedly", count);
  return summary;
}

}  // namespace braggbench
