#include "validate/tally.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace braggbench {

std::optional<Verdict> find_non_numbers(const OutputView& output, const Oracle& oracle) {
  Verdict verdict{Status::fail, {}, {}};
  std::uint64_t first = 0;
  for (std::uint64_t element = 0; element < output.layout.count; ++element) {
    if (output.holds_number(element)) continue;
    if (verdict.wrong++ == 0) first = element;
  }
  if (verdict.wrong == 0) return std::nullopt;
  verdict.elements = verdict.checked = output.layout.count;
  const std::string what = output.is_unwritten(first)  ? "was never written"
                           : std::isnan(output[first]) ? "is NaN"
                                                       : "is infinite";
  verdict.reason = fmt::format("{} of {} elements are not numbers; {} {}", verdict.wrong,
                               verdict.elements, oracle.describe(first), what);
  return verdict;
}

void Tally::add(const Oracle& oracle, const CheckedElement& one) {
  if (!one.is_disputed) {  // those are the worst, and no fair part of a sample
    error_squares_ += static_cast<long double>(one.error()) * one.error();
    value_squares_ += static_cast<long double>(one.expected.value) * one.expected.value;
  }
  ++verdict_.checked;

  const double share = one.share_of_bound();
  // A value that may be skipped whole says nothing about how tight the bounds are.
  if (!one.is_right() || one.has_signal())
    verdict_.bound_used = std::max(verdict_.bound_used, share);
  if (one.is_right() || (verdict_.wrong++ > 0 && !(share > worst_share_))) return;
  worst_share_ = share;
  worst_ = fmt::format("{} is {:.12g}, expected {:.12g} within {:.2g}",
                       oracle.describe(one.element), one.found, one.expected.value, one.bound());
}

Verdict Tally::verdict(std::uint64_t elements, double l2_limit) const {
  Verdict verdict = verdict_;
  verdict.elements = elements;
  const double rel_l2 =
      error_squares_ == 0 ? 0 : static_cast<double>(std::sqrt(error_squares_ / value_squares_));
  if (std::isfinite(rel_l2)) verdict.rel_l2 = rel_l2;
  if (verdict.wrong > 0) {
    verdict.reason = fmt::format("{} of {} elements checked are out of bounds; {}", verdict.wrong,
                                 verdict.checked, worst_);
  } else if (rel_l2 > l2_limit) {
    verdict.reason = fmt::format("the relative L2 error of {:.2g} is over the limit of {:.0e}",
                                 rel_l2, l2_limit);
  }
  verdict.status = verdict.reason.empty() ? Status::pass : Status::fail;
  return verdict;
}

}  // namespace braggbench
