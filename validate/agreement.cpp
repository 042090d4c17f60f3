#include "validate/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "validate/sample.hpp"

namespace braggbench {
namespace {

Tolerance tolerance_of_column(std::size_t column, std::size_t column_count,
                              const Elements& elements,
                              std::span<const reference::Estimate> estimates) {
  Tolerance tolerance{0, INFINITY, 0};
  std::vector<double> shares;  // of the values that are not exact
  std::size_t exact = 0;
  for (std::size_t n = 0; n < elements.size(); ++n) {
    const reference::Estimate& expected = estimates[n];
    if (elements[n] % column_count != column || expected.value == 0) continue;
    // The narrower side, since a tie or a floor widens only the other.
    const double bound = std::min(expected.high - expected.value, expected.value - expected.low);
    if (!std::isfinite(bound)) continue;
    tolerance.least = std::min(tolerance.least, bound);
    tolerance.most = std::max(tolerance.most, bound);
    if (bound == 0) ++exact;
    if (bound > 0 && bound < std::abs(expected.value))
      shares.push_back(bound / std::abs(expected.value));
  }
  if (shares.size() <= exact) return {};
  const auto middle = shares.begin() + static_cast<std::ptrdiff_t>((shares.size() - exact) / 2);
  std::nth_element(shares.begin(), middle, shares.end());
  tolerance.relative = *middle;
  return tolerance;
}

}  // namespace

double Tolerance::at(double value) const {
  return std::clamp(relative * std::abs(value), least, most);
}

Tolerances::Tolerances(const Oracle& oracle, const reference::Rounding& rounding,
                       const Elements& elements, std::span<const reference::Estimate> estimates)
    : columns(std::max<std::size_t>(oracle.columns.size(), 1)),
      skippable_share(std::max(oracle.skippable_share, rounding.gauss_floor)) {
  for (std::size_t column = 0; column < columns.size(); ++column)
    columns[column] = tolerance_of_column(column, columns.size(), elements, estimates);
}

double Tolerances::largest_relative() const {
  double largest = 0;
  for (const Tolerance& column : columns) largest = std::max(largest, column.relative);
  return largest;
}

Elements disputed_elements(const OutputView& found, const OutputView& witness,
                           const Tolerances& tolerances, std::size_t closest) {
  const std::uint64_t count = found.layout.count;
  double largest = 0;
  for (std::uint64_t element = 0; element < count; ++element) {
    if (witness.holds_number(element)) largest = std::max(largest, std::abs(witness[element]));
  }
  const double skippable = tolerances.skippable_share * largest;

  std::vector<std::pair<double, std::uint64_t>> beyond;
  LargestFew by_share(closest);
  LargestFew by_size(closest);
  for (std::uint64_t element = 0; element < count; ++element) {
    const double difference = std::abs(found[element] - witness[element]);
    if (difference == 0) continue;
    const Tolerance& tolerance = tolerances.columns[element % tolerances.columns.size()];
    const double share = difference / (tolerance.at(witness[element]) + skippable);
    if (share <= 1) {
      by_share.offer(share, element);
      by_size.offer(difference, element);
    } else {
      beyond.emplace_back(std::isnan(share) ? INFINITY : share, element);
    }
  }
  std::sort(beyond.begin(), beyond.end(), std::greater());

  Elements disputed = by_share.take();
  const Elements largest_differences = by_size.take();
  disputed.insert(disputed.end(), largest_differences.begin(), largest_differences.end());
  sort_and_unite(disputed);
  disputed.insert(disputed.begin(), beyond.size(), 0);
  std::transform(beyond.begin(), beyond.end(), disputed.begin(),
                 [](const auto& entry) { return entry.second; });
  return disputed;
}

}  // namespace braggbench
