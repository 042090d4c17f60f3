#include "bench/expectations.hpp"

#include <algorithm>
#include <tuple>

#include <fnmatch.h>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

constexpr int kExpectationsFormatVersion = 1;

bool fits_any(const std::vector<std::string>& patterns, const std::string& name) {
  return patterns.empty() ||
         std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
           return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
         });
}

bool fits_one_of(const std::string& pattern, const std::vector<std::string>& names) {
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& name) { return fits_any({pattern}, name); });
}

// An empty list would excuse everything.
std::vector<std::string> patterns_in(const TomlSection& entry, std::string_view key) {
  std::vector<std::string> patterns = entry.words(key);
  if (entry.has(key) && patterns.empty()) entry.reject_key(key, "is empty");
  return patterns;
}

void require_known_kernels(const TomlSection& entry, const std::vector<std::string>& patterns) {
  std::vector<std::string> names;
  for (const Kernel& one : all_kernels()) names.emplace_back(one.name);
  for (const std::string& pattern : patterns) {
    if (!fits_one_of(pattern, names)) {
      entry.reject_key("kernel", fmt::format("has '{}', which is no kernel{}", pattern,
                                             suggestion(pattern, names)));
    }
  }
}

}  // namespace

Expectations::Expectations(const InputFile& file) : path_(file.path) {
  const TomlSection top(file);
  top.require_format_up_to(kExpectationsFormatVersion);
  top.allow_only({"format_version", "least_class", "declined", "fails"});
  declined_ = entries_in(top, "declined");
  failing_ = entries_in(top, "fails");
  top.require({"format_version", "least_class"});
  const std::optional<Precision> named = precision_named(top.text("least_class"));
  if (!named) top.reject_key("least_class", "must be fp64, mixed or fp32");
  least_class_ = *named;
}

std::vector<Expectations::Entry> Expectations::entries_in(const TomlSection& file,
                                                          std::string_view key) {
  std::vector<Entry> entries;
  for (const TomlSection& section : file.sections(key)) {
    if (section.has("least_class"))
      section.reject_key("least_class", "must stand above the first entry");
    section.allow_only({"case", "kernel", "port", "variant", "reason"});
    section.require({"reason"});
    const Entry& entry = entries.emplace_back(Entry{
        patterns_in(section, "case"), patterns_in(section, "kernel"), patterns_in(section, "port"),
        patterns_in(section, "variant"), section.text("reason")});
    if (entry.reason.find_first_not_of(" \t\n") == std::string::npos)
      section.reject_key("reason", "is empty");
    if (entry.cases.empty() && entry.kernels.empty() && entry.ports.empty() &&
        entry.variants.empty()) {
      section.reject_key("reason", "needs a case, kernel, port or variant beside it");
    }
    require_known_kernels(section, entry.kernels);
  }
  return entries;
}

const Expectations::Entry* Expectations::first_that_fits(const std::vector<Entry>& entries,
                                                         const Result& result) {
  const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
    return fits_any(entry.cases, result.case_name) && fits_any(entry.kernels, result.kernel) &&
           fits_any(entry.ports, result.port) && fits_any(entry.variants, result.variant);
  });
  return found == entries.end() ? nullptr : &*found;
}

std::optional<Expectation> Expectations::outcome_for(const Result& result) const {
  const Status status = result.verdict.status;
  const Entry* failing = first_that_fits(failing_, result);
  const Entry* declined = first_that_fits(declined_, result);
  if (is_failure(status)) {
    if (failing == nullptr) return std::nullopt;
    return Expectation{Expectation::excused, failing->reason};
  }
  if (status != Status::pass) {
    // The port has answered, and a policy cannot foresee which draws are beyond its class.
    if (is_random(result) && result.verdict.checked > 0 && result.precision <= least_class_)
      return Expectation{Expectation::excused, "this random problem cannot test its class"};
    if (declined != nullptr) return Expectation{Expectation::excused, declined->reason};
    return Expectation{Expectation::shortfall, "the policy does not let it be declined"};
  }
  if (result.precision && *result.precision > least_class_) {
    return Expectation{Expectation::shortfall,
                       fmt::format("its class is {}, and the policy's least is {}",
                                   name_of(*result.precision), name_of(least_class_))};
  }
  if (failing == nullptr) return std::nullopt;
  return Expectation{Expectation::unexpected_pass,
                     fmt::format("the policy lists it as failing ({})", failing->reason)};
}

std::vector<std::string> Expectations::near_misses(const Run& run) const {
  std::vector<std::string> lines;
  for (const auto& [key, patterns, name] : {std::tuple{"case", &Entry::cases, &Result::case_name},
                                            {"port", &Entry::ports, &Result::port},
                                            {"variant", &Entry::variants, &Result::variant}}) {
    std::vector<std::string> all_names;
    std::vector<std::string> troubled_names;
    for (const Result& result : run.results) {
      all_names.push_back(result.*name);
      if (result.fails_the_gate()) troubled_names.push_back(result.*name);
    }
    for (const std::vector<Entry>* entries : {&declined_, &failing_}) {
      for (const Entry& entry : *entries) {
        for (const std::string& pattern : entry.*patterns) {
          const std::string hint = suggestion(pattern, troubled_names);
          if (hint.empty() || fits_one_of(pattern, all_names)) continue;
          lines.push_back(
              fmt::format("the policy's {} '{}' fits nothing in this run{}", key, pattern, hint));
        }
      }
    }
  }
  return lines;
}

}  // namespace braggbench
