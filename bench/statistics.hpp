// Confidence intervals from plain numbers. Times enter as logarithms, so a difference is a ratio.
#pragma once

#include <span>
#include <vector>

namespace braggbench {

// The chance that a whole comparison or history reports a change that is not there.
inline constexpr double kFalseAlarmRisk = 0.01;
inline constexpr double kDefaultMinEffectPercent = 5;

struct Ratio {
  double low = 1;
  double estimate = 1;
  double high = 1;
};

struct LogEstimate {
  double value = 0;
  double standard_error = 0;
  int degrees_of_freedom = 1;

  // The chance of a value so far from 0, were that the truth.
  [[nodiscard]] double p_value() const;
  // Of the interval that misses the truth with the chance `risk`.
  [[nodiscard]] double half_width(double risk) const;
  [[nodiscard]] Ratio ratio(double risk) const;
};

// These take independent values, at least two in each list. From seven values on, up to a quarter
// is trimmed at each end, so that a few disturbed ones do not decide (Tukey and McLaughlin; Yuen).
LogEstimate trimmed_mean(std::span<const double> values);
LogEstimate trimmed_difference(std::span<const double> before, std::span<const double> after);

// The logarithm of each process's median. Unless each sample has its process, there is only one.
std::vector<double> process_levels(const std::vector<double>& seconds,
                                   const std::vector<int>& sample_process);
// after[n] - before[n], for lists of one length.
std::vector<double> differences_of(const std::vector<double>& before, std::vector<double> after);

// There must be at least one sample.
double median(std::vector<double> samples);
// The standard deviation that the median absolute deviation implies for normal values.
double robust_spread(std::vector<double> values);
// A time of 0 counts as a nanosecond.
double log_seconds(double seconds);

// P(|T| > t) for Student's distribution.
double student_tail(double t, int degrees_of_freedom);

}  // namespace braggbench
