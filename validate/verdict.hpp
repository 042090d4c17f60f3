// What the judge finds of one element, and of a whole output.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "reference/estimate.hpp"
#include "runtime/status.hpp"

namespace braggbench {

// The elements that the reference did not see, since they agree with a second solution.
struct Agreement {
  std::string witness;  // PORT:VARIANT; empty if none was asked
  std::uint64_t elements = 0;
  double relative_tolerance = 0;
};

struct Verdict {
  Status status = Status::pass;
  std::string reason;
  std::optional<double> rel_l2;  // over the sample
  double bound_used = 0;         // the largest error, as a share of its bound
  std::uint64_t checked = 0;     // by the reference
  std::uint64_t wrong = 0;
  std::uint64_t elements = 0;
  Agreement agreement{};
  bool breaks_rules = false;  // those that stand in for bounds where many answers are right

  [[nodiscard]] bool covers_all() const { return checked + agreement.elements >= elements; }
};

inline Verdict verdict_of(const PortError& error) { return {error.status, error.what(), {}}; }

// One element that was checked.
struct CheckedElement {
  std::uint64_t element = 0;
  double found = 0;
  reference::Estimate expected;
  bool is_disputed = false;  // it was chosen for its difference from the witness

  [[nodiscard]] double error() const { return found - expected.value; }
  // The distance from the expected value to the end of its range, on the side of the error.
  [[nodiscard]] double bound() const {
    return error() > 0 ? expected.high - expected.value : expected.value - expected.low;
  }
  [[nodiscard]] double share_of_bound() const {
    return error() == 0 ? 0 : std::abs(error()) / bound();
  }
  [[nodiscard]] bool is_right() const {
    return found >= expected.low && found <= expected.high && std::isfinite(bound());
  }
  // Whether 0 would be wrong.
  [[nodiscard]] bool has_signal() const { return expected.low > 0 || expected.high < 0; }
};

}  // namespace braggbench
