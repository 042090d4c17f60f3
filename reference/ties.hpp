// Decisions that a port's rounding could turn the other way.
#pragma once

#include <algorithm>
#include <cmath>

namespace braggbench::reference {

// Remembers whether any decision that it made was close.
class Ties {
 public:
  bool less(double left, double right) {
    note(std::abs(left - right) < kShare * std::max(std::abs(left), std::abs(right)));
    return left < right;
  }

  // For a value of a few thousand at most.
  int floor(double value) {
    note(std::abs(value - std::round(value)) < kDistance);
    return static_cast<int>(std::floor(value));
  }

  void note(bool is_close) { any_ = any_ || is_close; }
  [[nodiscard]] bool any() const { return any_; }

 private:
  static constexpr double kShare = 1e-9;
  static constexpr double kDistance = 1e-8;

  bool any_ = false;
};

}  // namespace braggbench::reference
