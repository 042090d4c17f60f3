#include "bench/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

namespace braggbench {
namespace {

struct Trimmed {
  explicit Trimmed(std::span<const double> values) {
    std::vector<double> sorted(values.begin(), values.end());
    std::sort(sorted.begin(), sorted.end());
    const int count = static_cast<int>(sorted.size());
    const int cut = std::max(count - 3, 0) / 4;
    kept = count - 2 * cut;
    mean = std::accumulate(sorted.begin() + cut, sorted.end() - cut, 0.0) / kept;

    std::fill_n(sorted.begin(), cut, sorted[cut]);
    std::fill_n(sorted.rbegin(), cut, sorted[count - cut - 1]);
    const double centre = std::accumulate(sorted.begin(), sorted.end(), 0.0) / count;
    for (const double value : sorted) winsorized_squares += (value - centre) * (value - centre);
  }

  [[nodiscard]] double variance_of_mean() const { return winsorized_squares / kept / (kept - 1); }

  int kept = 0;
  double mean = 0;
  double winsorized_squares = 0;  // about their mean, with the trimmed values moved to the ends
};

}  // namespace

// Abramowitz and Stegun 26.7.3 and 26.7.4.
double student_tail(double t, int degrees_of_freedom) {
  const double angle = std::atan(std::abs(t) / std::sqrt(degrees_of_freedom));
  const double cosine = std::cos(angle);
  const bool is_odd = degrees_of_freedom % 2 == 1;
  double sum = 0;
  double term = is_odd ? cosine : 1;
  for (int power = is_odd ? 1 : 0; power <= degrees_of_freedom - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  const double series = std::sin(angle) * sum;
  return 1 - (is_odd ? (angle + series) * 2 / std::numbers::pi : series);
}

double LogEstimate::p_value() const {
  return value == 0 ? 1 : student_tail(value / standard_error, degrees_of_freedom);
}

double LogEstimate::half_width(double risk) const {
  double low_t = 1e-3;
  double high_t = 1e12;
  for (int halving = 0; halving < 40; ++halving) {
    const double t = std::sqrt(low_t * high_t);
    (student_tail(t, degrees_of_freedom) > risk ? low_t : high_t) = t;
  }
  return high_t * standard_error;
}

Ratio LogEstimate::ratio(double risk) const {
  const double reach = half_width(risk);
  return {std::exp(value - reach), std::exp(value), std::exp(value + reach)};
}

LogEstimate trimmed_mean(std::span<const double> values) {
  const Trimmed trimmed(values);
  return {trimmed.mean, std::sqrt(trimmed.variance_of_mean()), trimmed.kept - 1};
}

// The error is the larger of the pooled one and Welch's, since a short list may be quiet by luck.
LogEstimate trimmed_difference(std::span<const double> before, std::span<const double> after) {
  const Trimmed a(before);
  const Trimmed b(after);
  const int degrees = a.kept + b.kept - 2;
  const double pooled =
      (a.winsorized_squares + b.winsorized_squares) / degrees * (1.0 / a.kept + 1.0 / b.kept);
  return {b.mean - a.mean, std::sqrt(std::max(pooled, a.variance_of_mean() + b.variance_of_mean())),
          degrees};
}

std::vector<double> process_levels(const std::vector<double>& seconds,
                                   const std::vector<int>& sample_process) {
  std::map<int, std::vector<double>> by_process;
  for (std::size_t n = 0; n < seconds.size(); ++n)
    by_process[sample_process.size() == seconds.size() ? sample_process[n] : 0].push_back(
        seconds[n]);
  std::vector<double> levels;
  levels.reserve(by_process.size());
  for (const auto& [process, samples] : by_process) levels.push_back(log_seconds(median(samples)));
  return levels;
}

std::vector<double> differences_of(const std::vector<double>& before, std::vector<double> after) {
  for (std::size_t n = 0; n < after.size(); ++n) after[n] -= before.at(n);
  return after;
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

double robust_spread(std::vector<double> values) {
  const double centre = median(values);
  for (double& value : values) value = std::abs(value - centre);
  return 1.4826 * median(std::move(values));
}

double log_seconds(double seconds) { return std::log(std::max(seconds, 1e-9)); }

}  // namespace braggbench
