// Sums up checked elements as a verdict.
#pragma once

#include <optional>
#include <string>

#include "validate/guarded_output.hpp"
#include "validate/oracle.hpp"
#include "validate/verdict.hpp"

namespace braggbench {

// A failure, if any element is NaN, infinite or unwritten.
std::optional<Verdict> find_non_numbers(const OutputView& output, const Oracle& oracle);

class Tally {
 public:
  void add(const Oracle& oracle, const CheckedElement& one);
  [[nodiscard]] Verdict verdict(std::uint64_t elements, double l2_limit) const;

 private:
  Verdict verdict_;
  long double error_squares_ = 0;
  long double value_squares_ = 0;
  double worst_share_ = 0;
  std::string worst_;
};

}  // namespace braggbench
