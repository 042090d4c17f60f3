#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "reports/text.hpp"
#include "reports/time_interval.hpp"

namespace braggbench {
namespace {

constexpr int kCsvFormatVersion = 1;

constexpr const char* kCsvHeading =
    "format_version,started,commit,machine,case,kernel,port,variant,precision,input_hash,status,"
    "rel_l2,checked,elements,kernel_seconds,kernel_seconds_low,kernel_seconds_high,"
    "end_to_end_seconds,samples,processes,nominal_work,work_unit,reason,time_basis\r\n";

std::string csv_number(std::optional<double> value) {
  return value ? fmt::format("{}", *value) : "";
}

std::string csv_median(const std::vector<double>& samples) {
  return samples.empty() ? "" : csv_number(median(samples));
}

std::string csv_row(const Run& run, const Result& result) {
  const Verdict& verdict = result.verdict;
  const Timing& timing = result.timing;
  const TimeInterval time = interval_of(timing).value_or(TimeInterval());
  const bool has_interval = time.repetitions > 1 && !timing.kernel_seconds.empty();
  const std::size_t processes =
      time.is_of_one_process ? std::min<std::size_t>(time.repetitions, 1) : time.repetitions;
  const std::vector<std::string> fields{
      std::to_string(kCsvFormatVersion),
      escape_csv(run.started),
      escape_csv(run.commit),
      escape_csv(run.machine.label),
      escape_csv(result.case_name),
      escape_csv(result.kernel),
      escape_csv(result.port),
      escape_csv(result.variant),
      std::string(result.precision ? name_of(*result.precision) : ""),
      escape_csv(result.input_hash),
      std::string(name_of(verdict.status)),
      csv_number(verdict.rel_l2),
      std::to_string(verdict.checked),
      std::to_string(verdict.elements),
      csv_median(timing.kernel_seconds),
      has_interval ? csv_number(time.low_s) : "",
      has_interval ? csv_number(time.high_s) : "",
      csv_median(timing.end_to_end_seconds),
      std::to_string(timing.main_seconds().size()),
      std::to_string(processes),
      result.work.count > 0 ? csv_number(result.work.count) : "",
      escape_csv(result.work.unit),
      escape_csv(finding_of(result)),
      std::string(timing.main_seconds().empty() ? "" : name_of(timing.basis()))};
  return fmt::format("{}\r\n", fmt::join(fields, ","));
}

}  // namespace

std::string csv_table(std::span<const Run> runs) {
  std::string text = kCsvHeading;
  for (const Run& run : runs) {
    for (const Result& result : run.results) text += csv_row(run, result);
  }
  return text;
}

}  // namespace braggbench
