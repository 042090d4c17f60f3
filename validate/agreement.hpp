// Compares a whole output with a witness's. docs/validate.md says how far they may differ.
#pragma once

#include <span>
#include <vector>

#include "validate/guarded_output.hpp"
#include "validate/oracle.hpp"

namespace braggbench {

// What counts as rounding in one column of an output, from the bounds that the reference has given.
struct Tolerance {
  double relative = 0;  // the median of bound / value
  double least = 0;     // the narrowest bound
  double most = 0;      // the widest

  [[nodiscard]] double at(double value) const;
};

struct Tolerances {
  // `estimates` are those of `elements`.
  Tolerances(const Oracle& oracle, const reference::Rounding& rounding, const Elements& elements,
             std::span<const reference::Estimate> estimates);

  [[nodiscard]] double largest_relative() const;

  std::vector<Tolerance> columns;
  double skippable_share;  // of the largest element
};

// The elements that differ by more than rounding, worst first. After them come up to `closest`
// each of the others' largest differences by share of the tolerance and by size. The two outputs
// have one length.
Elements disputed_elements(const OutputView& found, const OutputView& witness,
                           const Tolerances& tolerances, std::size_t closest);

}  // namespace braggbench
