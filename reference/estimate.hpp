// Values that carry the range in which a correctly rounded answer must lie.
// docs/kernels.md derives the ranges.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace braggbench::reference {

struct Estimate {
  double value = 0;  // the reference's own answer
  double low = 0;
  double high = 0;
  bool is_tied = false;  // the range covers both sides of a discontinuity

  static Estimate exact(double value) { return {value, value, value}; }
  static Estimate within(double value, double error) {
    return {value, value - error, value + error};
  }

  [[nodiscard]] double largest_modulus() const { return std::max(std::abs(low), std::abs(high)); }
  [[nodiscard]] Estimate widened(double error) const {
    return {value, low - error, high + error, is_tied};
  }
  // On a discontinuity either side is right.
  [[nodiscard]] Estimate or_else(const Estimate& other) const {
    return {value, std::min(low, other.low), std::max(high, other.high), true};
  }

  Estimate& operator+=(const Estimate& other) {
    value += other.value;
    low += other.low;
    high += other.high;
    is_tied = is_tied || other.is_tied;
    return *this;
  }
};

inline Estimate operator+(Estimate left, const Estimate& right) { return left += right; }

inline Estimate operator*(const Estimate& a, const Estimate& b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {a.value * b.value, low, high, a.is_tied || b.is_tied};
}

inline Estimate operator*(double factor, const Estimate& x) { return Estimate::exact(factor) * x; }

inline Estimate squared(const Estimate& x) {
  const double least = std::max({x.low, -x.high, 0.0});
  const double most = x.largest_modulus();
  return {x.value * x.value, least * least, most * most, x.is_tied};
}

// The outcome of a comparison whose operands are rounded.
struct Condition {
  bool holds = false;  // in the reference's own arithmetic
  bool doubtful = false;

  static Condition less(double left, double right, double error) {
    return {left < right, std::abs(left - right) <= error};
  }
  [[nodiscard]] bool certain() const { return holds && !doubtful; }
  [[nodiscard]] bool possible() const { return holds || doubtful; }
};

inline Condition operator!(Condition a) { return {!a.holds, a.doubtful}; }

inline Condition both(Condition a, Condition b) {
  return {a.holds && b.holds, a.possible() && b.possible() && !(a.certain() && b.certain())};
}

inline Condition either(Condition a, Condition b) { return !both(!a, !b); }

inline Estimate choose(Condition condition, const Estimate& if_true, const Estimate& if_false) {
  const Estimate& chosen = condition.holds ? if_true : if_false;
  return condition.doubtful ? chosen.or_else(if_true).or_else(if_false) : chosen;
}

inline constexpr double kEpsilon64 = std::numeric_limits<double>::epsilon();
inline constexpr double kEpsilon32 = std::numeric_limits<float>::epsilon();

// What a precision class may round.
struct Rounding {
  double term_epsilon;   // in the factors of one term
  double index_epsilon;  // in directions, indices and phases before their reduction
  double sum_epsilon;    // in each addition to a running sum
  double fraction_step;  // absolute, in an index's fractional part held in fixed point
  double gauss_floor;    // (L / N)^2 under which a Gaussian spot may underflow

  // The relative error of a product of a few dozen rounded factors.
  [[nodiscard]] double term_error() const { return 32 * term_epsilon; }
  // The error of a sum of `count` such terms, relative to the sum of their moduli.
  [[nodiscard]] double sum_error(double count) const { return term_error() + count * sum_epsilon; }
};

inline constexpr Rounding kFp64{kEpsilon64, kEpsilon64, kEpsilon64, 0, 1e-200};
// A 32-bit fraction may be rounded to nearest, and then be off by one in its last bit.
inline constexpr Rounding kMixed{kEpsilon32, kEpsilon64, kEpsilon64, 1.5 * 0x1p-32, 1e-30};
inline constexpr Rounding kFp32{kEpsilon32, kEpsilon32, kEpsilon32, 0, 1e-30};

}  // namespace braggbench::reference
