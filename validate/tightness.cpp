#include "validate/tightness.hpp"

#include <algorithm>

namespace braggbench {

void Tightness::add(const CheckedElement& one) {
  const reference::Estimate& expected = one.expected;
  const auto [narrower, wider] =
      std::minmax({expected.high - expected.value, expected.value - expected.low});
  if (expected.is_tied || wider == 0 || !one.has_signal() || wider > 1.1 * narrower) return;
  ++bounded_elements_;
  most_bound_used_ = std::max(most_bound_used_, one.share_of_bound());
  ++counts_by_quarter_octave_[static_cast<int>(
      std::ceil(4 * std::log2(wider / std::abs(expected.value))))];
}

double Tightness::error_caught_in(double share) const {
  std::uint64_t caught = 0;
  for (const auto& [quarter_octave, count] : counts_by_quarter_octave_) {
    caught += count;
    if (static_cast<double>(caught) >= share * static_cast<double>(bounded_elements_))
      return std::exp2(quarter_octave / 4.0);
  }
  return 0;
}

}  // namespace braggbench
