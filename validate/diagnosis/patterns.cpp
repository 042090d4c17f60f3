// What the wrong elements of an output have in common.
#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/experiment.hpp"
#include "validate/diagnosis/evidence.hpp"

namespace braggbench {
namespace {

using Finding = std::optional<std::string>;
using CheckedElements = std::vector<CheckedElement>;

// With fewer elements, a pattern could be chance.
constexpr std::size_t kLeastEvidence = 8;

template <class Predicate>
CheckedElements those(const CheckedElements& all, Predicate is_wanted) {
  CheckedElements wanted;
  std::copy_if(all.begin(), all.end(), std::back_inserter(wanted), is_wanted);
  return wanted;
}

template <class Predicate>
bool all_wrong_are(const Evidence& evidence, Predicate predicate) {
  return std::all_of(evidence.wrong.begin(), evidence.wrong.end(), predicate);
}

// Only these can bear a pattern out: a zero stays right under any factor or shift.
CheckedElements with_signal(const CheckedElements& all) {
  return those(all, [](const CheckedElement& one) { return one.has_signal(); });
}

// Whether the wrong elements' place is special: many elements with signal lie elsewhere.
template <class Predicate>
bool is_confined_to(const Evidence& evidence, Predicate is_in_place) {
  const auto is_elsewhere = [&](const CheckedElement& one) {
    return one.has_signal() && !is_in_place(one);
  };
  return all_wrong_are(evidence, is_in_place) &&
         those(evidence.checked, is_elsewhere).size() >= kLeastEvidence;
}

// A fault also rounds otherwise, and so does undoing it.
bool would_be_right(double value, const CheckedElement& one, double rounding = 0) {
  const double slack = 1e-6 * std::abs(one.expected.value) + rounding;
  return value >= one.expected.low - slack && value <= one.expected.high + slack;
}

template <class Measure>
double median_of(const CheckedElements& all, Measure measure) {
  std::vector<double> values(all.size());
  std::transform(all.begin(), all.end(), values.begin(), measure);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Finding differs_between_runs(const Evidence& evidence) {
  if (!evidence.other_run) return {};
  const OutputView& other = *evidence.other_run;
  if (other.layout.count != evidence.found.layout.count)
    return "two runs of one problem give outputs of different lengths";
  const CheckedElements differing = those(evidence.wrong, [&](const CheckedElement& one) {
    const double again = other[one.element];
    return std::isnan(again) != std::isnan(one.found) || std::abs(again - one.found) > one.bound();
  });
  if (differing.empty()) return {};
  return fmt::format(
      "{} of the wrong elements differ between two runs of one problem: a race, memory that a run "
      "does not reset, or what another problem left behind",
      differing.size());
}

Finding wrong_values(const Evidence& evidence) {
  const auto is_number = [](const CheckedElement& one) { return std::isfinite(one.found); };
  if (!all_wrong_are(evidence, is_number)) return {};
  if (all_wrong_are(evidence, [](const CheckedElement& one) { return one.found == 0; }))
    return "the wrong values are all 0";
  const CheckedElements telling = with_signal(evidence.wrong);
  if (telling.size() < kLeastEvidence) return {};

  const auto holds_with = [&](auto correct) {
    return all_wrong_are(evidence, [&](const CheckedElement& one) {
      // What is left must also be small beside the error, or any small error would fit.
      const double rest = correct(one.found) - one.expected.value;
      return would_be_right(correct(one.found), one, 1e-12 * std::abs(one.found)) &&
             std::abs(rest) <= 2 * one.bound() + std::abs(one.error()) / 100;
    });
  };
  const double factor =
      median_of(telling, [](const CheckedElement& one) { return one.found / one.expected.value; });
  if (factor != 1 && holds_with([&](double found) { return found / factor; })) {
    if (std::abs(factor - 1) < 1e-4)
      return fmt::format("a constant factor: found = (1 {:+.3g}) x expected", factor - 1);
    return fmt::format("a constant factor: found = {:.6g} x expected", factor);
  }
  const double offset = median_of(telling, [](const CheckedElement& one) { return one.error(); });
  if (holds_with([&](double found) { return found - offset; }))
    return fmt::format("a constant offset: found = expected {:+.6g}", offset);
  return {};
}

// Whether nearly all missing values lie at `place_of(element)`, where that is in the output.
template <class PlaceOf>
bool values_lie_at(const Evidence& evidence, const CheckedElements& telling, PlaceOf place_of) {
  std::size_t tried = 0;
  std::size_t matched = 0;
  for (const CheckedElement& one : telling) {
    const std::uint64_t place = place_of(one.element);
    if (place >= evidence.found.layout.count || place == one.element) continue;
    ++tried;
    matched += would_be_right(evidence.found[place], one) ? 1 : 0;
  }
  return tried >= std::max(kLeastEvidence, telling.size() / 4) && 20 * matched >= 19 * tried;
}

Finding misplaced_pixels(const Evidence& evidence, const CheckedElements& telling) {
  using Place = std::array<std::int64_t, 2>;  // fast, slow
  // move(place, size) is where a pixel went within its panel. With `by_columns`, slow runs fastest.
  const auto pixels_went = [&](auto move, bool by_columns = false) {
    return values_lie_at(evidence, telling, [&](std::uint64_t element) -> std::uint64_t {
      const reference::Pixel pixel = reference::locate(*evidence.oracle->detector, element);
      const Place size{pixel.panel->fast_count, pixel.panel->slow_count};
      const Place to = move(Place{pixel.fast, pixel.slow}, size);
      if (std::min(to[0], to[1]) < 0 || to[0] >= size[0] || to[1] >= size[1]) return UINT64_MAX;
      return pixel.panel->first_pixel +
             (by_columns ? to[0] * size[1] + to[1] : to[1] * size[0] + to[0]);
    });
  };
  const auto unmoved = [](Place at, Place) { return at; };
  const auto swapped = [](Place at, Place) { return Place{at[1], at[0]}; };
  if (pixels_went(unmoved, /*by_columns=*/true) || pixels_went(swapped))
    return "a transpose: fast and slow are swapped";
  for (const int axis : {0, 1}) {
    const auto mirror = [&](Place at, Place size) {
      at[axis] = size[axis] - 1 - at[axis];
      return at;
    };
    if (pixels_went(mirror))
      return fmt::format("a mirror image: {} runs backwards", axis == 0 ? "fast" : "slow");
  }
  for (const int slow : {0, 1, -1, 2, -2}) {
    for (const int fast : {0, 1, -1, 2, -2}) {
      if (pixels_went([&](Place at, Place) { return Place{at[0] + fast, at[1] + slow}; }))
        return fmt::format("a shift: the image has moved by ({:+}, {:+}) pixels", fast, slow);
    }
  }
  return {};
}

Finding misplaced_values(const Evidence& evidence) {
  const CheckedElements telling = with_signal(evidence.wrong);
  if (evidence.oracle->detector != nullptr) {
    if (Finding finding = misplaced_pixels(evidence, telling)) return finding;
  }
  const std::int64_t columns = std::max<std::int64_t>(std::ssize(evidence.oracle->columns), 1);
  for (const std::int64_t rows : {1, -1, 2, -2}) {
    if (values_lie_at(evidence, telling, [&](std::uint64_t at) { return at + rows * columns; }))
      return fmt::format("a shift: the values have moved by {:+} in the list", rows);
  }
  return {};
}

Finding one_panel(const Evidence& evidence) {
  const bb_detector* detector = evidence.oracle->detector;
  if (detector == nullptr || evidence.wrong.size() < kLeastEvidence) return {};
  const auto panel_of = [&](const CheckedElement& one) {
    return reference::locate(*detector, one.element).panel - detector->panels;
  };
  const std::ptrdiff_t panel = panel_of(evidence.wrong.front());
  if (!is_confined_to(evidence, [&](const CheckedElement& one) { return panel_of(one) == panel; }))
    return {};
  return fmt::format("one panel: only panel {} is wrong", panel);
}

Finding panel_edge(const Evidence& evidence) {
  const bb_detector* detector = evidence.oracle->detector;
  const auto is_at_edge = [&](const CheckedElement& one) {
    const auto [panel, fast, slow] = reference::locate(*detector, one.element);
    return std::min({fast, slow, panel->fast_count - 1 - fast, panel->slow_count - 1 - slow}) < 2;
  };
  if (detector == nullptr || evidence.wrong.size() < kLeastEvidence) return {};
  if (!is_confined_to(evidence, is_at_edge)) return {};
  return "the edge: only the two outermost rows and columns of a panel are wrong";
}

Finding some_columns(const Evidence& evidence) {
  const std::span<const char* const> columns = evidence.oracle->columns;
  if (columns.empty() || evidence.wrong.size() < kLeastEvidence) return {};
  std::set<std::string_view> wrong;
  for (const CheckedElement& one : evidence.wrong)
    wrong.insert(columns[one.element % columns.size()]);
  if (2 * wrong.size() > columns.size()) return {};
  return fmt::format("some columns: only {} wrong", fmt::join(wrong, ", "));
}

// Everything from some element on is wrong, as when a launch leaves out its last block.
Finding the_tail(const Evidence& evidence) {
  const std::uint64_t first = evidence.wrong.front().element;
  const CheckedElements spared = those(evidence.checked, [&](const CheckedElement& one) {
    return one.element > first && one.has_signal() && one.is_right();
  });
  if (!spared.empty() ||
      !is_confined_to(evidence, [&](const CheckedElement& one) { return one.element >= first; })) {
    return {};
  }
  return fmt::format("the tail: nothing is wrong before element {} of {}, or right after it", first,
                     evidence.found.layout.count);
}

Finding weak_values(const Evidence& evidence) {
  const double limit = largest_expected(evidence.wrong);
  const double largest = largest_expected(evidence.checked);
  const auto is_weak = [&](const CheckedElement& one) {
    return std::abs(one.expected.value) <= limit;
  };
  const bool has_one_unit = !evidence.oracle->length;
  if (!has_one_unit || limit > largest / 100 || !is_confined_to(evidence, is_weak)) return {};
  if (limit == 0) return "it is wrong only where 0 is expected";
  if (evidence.wrong.size() < kLeastEvidence) return {};
  return fmt::format("weak values only: none over {:.2g} is wrong, and the largest is {:.2g}",
                     limit, largest);
}

}  // namespace

std::vector<std::string> find_patterns(const Evidence& evidence) {
  std::vector<std::string> patterns;
  const auto look_for = [&](Finding (*pattern)(const Evidence&)) {
    const Finding finding = pattern(evidence);
    if (finding) patterns.push_back(*finding);
  };
  look_for(differs_between_runs);
  if (evidence.wrong.empty() || evidence.has_wrong_length()) return patterns;
  for (const auto pattern : {wrong_values, misplaced_values, one_panel, panel_edge, some_columns,
                             the_tail, weak_values}) {
    look_for(pattern);
  }
  return patterns;
}

}  // namespace braggbench
