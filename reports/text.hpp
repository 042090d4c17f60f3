// Results and their figures, in the words that all reports share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

// For a terminal: without its trailing blanks, and with a line break.
std::string trimmed_line(std::string text);
// A printable line that stands under a table's row.
std::string indented_line(std::string_view text);
// The two columns that start a row of each table of results.
std::string case_and_port_columns(std::string_view case_name, std::string_view port);

// In the unit that fits, to three figures.
std::string time_text(double seconds);

// The same of their median; empty if there are none.
std::string median_time(const std::vector<double>& seconds);

// What stands beside such a time. It is empty for a kernel that we have timed.
std::string label_of(TimeBasis basis);

// "+12.0%" for 1.12
std::string percent_change(double ratio);
// "+12.0% (+9.0% to +15.1%)"
std::string percent_change_with_interval(const Ratio& ratio);

// "1 thread", "8 threads"
std::string threads_text(int threads);

// "2026-01-31"
std::string date_of(const Run& run);

// "commits A..B", or "within commit A"
std::string commit_range(const std::string& before, const std::string& after);

// port:variant
std::string target_name(const std::string& port, const std::string& variant);
std::string target_name(const Result& result);
// "case on port:variant"
std::string title_of(const Result& result);

// The verdict's reason and what the policy makes of it, where there are such.
std::string finding_of(const Result& result);

// Whether a report lists it by name, with its finding.
inline bool needs_attention(const Result& result) {
  return is_failure(result.verdict.status) || result.is(Expectation::shortfall) ||
         result.is(Expectation::unexpected_pass);
}

// The times of such cases say little.
inline bool is_only_quick(const Result& result) {
  return result.suites.size() == 1 && result.suites.front() == "quick";
}

// A result in the words that the terminal table and the page share. Cells may be empty.
struct ResultCells {
  explicit ResultCells(const Result& result);

  std::string target;  // port:variant
  std::string rel_l2;
  std::string checked;
  std::string coverage;     // where a witness has a part in it
  std::string kernel_time;  // these three are medians
  std::string end_to_end_time;
  std::string process_time;
  std::string nominal_rate;
  std::string limit;
};

// "12 passed, 1 failed, 3 unsupported; 4 as expected"
std::string summary_of(const Run& run);

}  // namespace braggbench
