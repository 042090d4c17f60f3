#include "validate/diagnosis/evidence.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace braggbench {
namespace {

constexpr std::size_t kElementsShown = 5;

// After a missing row all of a list is wrong, so there the first elements say most.
std::vector<CheckedElement> worst_elements(const Evidence& evidence) {
  const auto badness = [&](const CheckedElement& one) {
    if (evidence.has_wrong_length()) return 0.0;
    return std::isnan(one.share_of_bound()) ? INFINITY : one.share_of_bound();
  };
  std::vector<CheckedElement> worst(std::min(evidence.wrong.size(), kElementsShown));
  std::partial_sort_copy(evidence.wrong.begin(), evidence.wrong.end(), worst.begin(), worst.end(),
                         [&](const CheckedElement& a, const CheckedElement& b) {
                           return std::pair(-badness(a), a.element) <
                                  std::pair(-badness(b), b.element);
                         });
  return worst;
}

std::vector<std::string> table_of_worst(const Evidence& evidence) {
  const std::vector<CheckedElement> worst = worst_elements(evidence);
  if (worst.empty()) return {};
  const std::string heading = evidence.has_wrong_length() ? "first wrong" : "worst";
  std::size_t width = heading.size();
  for (const CheckedElement& one : worst)
    width = std::max(width, evidence.oracle->describe(one.element).size());

  std::vector<std::string> lines{
      fmt::format("{:<{}} {:>19} {:>19} {:>8}", heading, width, "expected", "found", "bound")};
  for (const CheckedElement& one : worst) {
    const bool is_unwritten = evidence.found.is_unwritten(one.element);
    lines.push_back(fmt::format("{:<{}} {:>19.12g} {:>19} {:>8.2g}",
                                evidence.oracle->describe(one.element), width, one.expected.value,
                                is_unwritten ? "unwritten" : fmt::format("{:.12g}", one.found),
                                one.bound()));
  }
  return lines;
}

std::optional<Precision> class_that_passes(Judge& judge, Candidate candidate) {
  for (const Precision looser : {Precision::mixed, Precision::fp32}) {
    if (looser <= candidate.precision) continue;
    candidate.precision = looser;
    if (judge(candidate).status == Status::pass) return looser;
  }
  return std::nullopt;
}

}  // namespace

double largest_expected(const std::vector<CheckedElement>& elements) {
  double largest = 0;
  for (const CheckedElement& one : elements)
    largest = std::max(largest, std::abs(one.expected.value));
  return largest;
}

std::optional<Evidence> gather_evidence(Judge& judge, const Candidate& candidate,
                                        const Candidate* other_run) {
  for (std::size_t output = 0; output < candidate.outputs.size(); ++output) {
    Evidence evidence{&judge.oracle(output), candidate.outputs[output], {}, {}, {}};
    if (other_run != nullptr) evidence.other_run = other_run->outputs.at(output);
    std::vector<CheckedElement>& checked = evidence.checked;
    judge.compare(candidate, output, [&](const CheckedElement& one) { checked.push_back(one); });
    std::sort(checked.begin(), checked.end(), [](const CheckedElement& a, const CheckedElement& b) {
      return a.element < b.element;
    });
    std::copy_if(checked.begin(), checked.end(), std::back_inserter(evidence.wrong),
                 [](const CheckedElement& one) { return !one.is_right(); });
    if (!evidence.wrong.empty() || evidence.has_wrong_length()) return evidence;
  }
  return std::nullopt;
}

std::vector<std::string> explain(Judge& judge, const Candidate& candidate,
                                 const Evidence& evidence) {
  std::vector<std::string> lines = table_of_worst(evidence);
  for (const std::string& pattern : find_patterns(evidence)) lines.push_back("pattern: " + pattern);
  if (const std::optional<Precision> looser = class_that_passes(judge, candidate)) {
    lines.push_back(fmt::format("pattern: rounding; it would pass as {}, but is held to {}",
                                name_of(*looser), name_of(candidate.precision)));
  }
  return lines;
}

}  // namespace braggbench
