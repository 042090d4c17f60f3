#include "bench/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace braggbench {
namespace {

using Values = std::span<const double>;

constexpr std::size_t kStepWindow = 30;  // on each side of a step, to measure it
constexpr std::size_t kShortestDrift = 9;

// A running median of three removes lone spikes and keeps steps sharp.
std::vector<double> without_spikes(Values values) {
  std::vector<double> smooth(values.begin(), values.end());
  for (std::size_t n = 0; values.size() >= 3 && n < values.size(); ++n) {
    const Values three = values.subspan(std::clamp<std::size_t>(n, 1, values.size() - 2) - 1, 3);
    smooth[n] = std::clamp(three[0], std::min(three[1], three[2]), std::max(three[1], three[2]));
  }
  return smooth;
}

// From the differences of neighbours, which steps and drift hardly touch.
double noise_of(Values values) {
  if (values.size() < 2) return 0;
  std::vector<double> differences(values.size());
  std::adjacent_difference(values.begin(), values.end(), differences.begin());
  return robust_spread({differences.begin() + 1, differences.end()}) / std::sqrt(2.0);
}

// Theil and Sen's slope, from the pairs that lie on one side of a step.
double slope_within(Values before, Values after) {
  std::vector<double> slopes;
  for (const Values side : {before, after}) {
    for (std::size_t last = 1; last < side.size(); ++last) {
      for (std::size_t first = 0; first < last; ++first)
        slopes.push_back((side[last] - side[first]) / static_cast<double>(last - first));
    }
  }
  return median(std::move(slopes));
}

struct FittedLine {
  explicit FittedLine(Values values) {
    const auto count = static_cast<double>(values.size());
    mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double moment = 0;
    for (std::size_t n = 0; n < values.size(); ++n)
      moment += (static_cast<double>(n) - (count - 1) / 2) * values[n];
    rise = 12 * moment / (count * (count + 1));
  }

  double mean = 0;
  double rise = 0;  // from the first value to the last
};

class Segmenter {
 public:
  Segmenter(Values values, double least_size, double risk)
      : values_(values),
        smooth_(without_spikes(values)),
        sums_(values.size() + 1),
        noise_(noise_of(values)),
        least_size_(least_size),
        risk_(risk) {
    std::partial_sum(smooth_.begin(), smooth_.end(), sums_.begin() + 1);
  }

  [[nodiscard]] Segmentation segment() const {
    std::vector<std::size_t> cuts{0};
    add_candidates(0, values_.size(), cuts);
    cuts.push_back(values_.size());
    Segmentation found{confirm(cuts), {}};
    for (std::size_t n = 1; n < cuts.size(); ++n)
      found.stretches.push_back(stretch(cuts[n - 1], cuts[n]));
    return found;
  }

 private:
  struct Candidate {
    LevelStep step;
    bool holds = false;
  };

  [[nodiscard]] double shift_at(std::size_t begin, std::size_t cut, std::size_t end) const {
    return (sums_[end] - sums_[cut]) / static_cast<double>(end - cut) -
           (sums_[cut] - sums_[begin]) / static_cast<double>(cut - begin);
  }

  // By how much two levels fit better than one, as a sum of squares.
  [[nodiscard]] double gain_at(std::size_t begin, std::size_t cut, std::size_t end) const {
    const double shift = shift_at(begin, cut, end);
    return shift * shift * static_cast<double>((cut - begin) * (end - cut)) /
           static_cast<double>(end - begin);
  }

  // Seeded binary segmentation (Kovács and others): the best cut in overlapping windows of all
  // sizes, so that a short excursion shows in a long series. 0 if none stands out from the noise.
  [[nodiscard]] std::size_t best_cut(std::size_t begin, std::size_t end) const {
    double best_gain = 2 * std::log(static_cast<double>(values_.size())) * noise_ * noise_;
    std::size_t best = 0;
    for (std::size_t width = end - begin; width >= 2 * kShortestLevel; width /= 2) {
      for (std::size_t start = begin; start + width / 2 < end; start += width / 2) {
        const std::size_t from = std::min(start, end - width);
        const std::size_t to = from + width;
        for (std::size_t cut = from + kShortestLevel; cut + kShortestLevel <= to; ++cut) {
          const double gain = gain_at(from, cut, to);
          if (gain <= best_gain || std::abs(shift_at(from, cut, to)) < least_size_ / 2) continue;
          best_gain = gain;
          best = cut;
        }
      }
    }
    return best;
  }

  void add_candidates(std::size_t begin, std::size_t end, std::vector<std::size_t>& cuts) const {
    const std::size_t cut = best_cut(begin, end);
    if (cut == 0) return;
    add_candidates(begin, cut, cuts);
    cuts.push_back(cut);
    add_candidates(cut, end, cuts);
  }

  // Three quarters of each side's values lie on that side of the middle.
  static bool are_apart(Values before, Values after, double size) {
    const double middle = trimmed_mean(before).value + size / 2;
    const auto mostly = [&](Values side, double sign) {
      const auto is_beyond = [&](double value) { return (value - middle) * sign > 0; };
      return 4 * std::count_if(side.begin(), side.end(), is_beyond) >= 3 * std::ssize(side);
    };
    return mostly(before, -size) && mostly(after, size);
  }

  [[nodiscard]] Candidate examine(std::size_t previous, std::size_t cut, std::size_t next) const {
    const std::size_t begin = cut - std::min(cut - previous, kStepWindow);
    const std::size_t end = std::min(next, cut + kStepWindow);
    const Values before = values_.subspan(begin, cut - begin);
    const Values after = values_.subspan(cut, end - cut);
    const LogEstimate size = trimmed_difference(before, after);
    const double drift = slope_within(before, after) * static_cast<double>(end - begin) / 2;
    const bool is_sudden = drift / size.value < 0.5;
    return {{cut, size},
            std::abs(size.value) >= least_size_ && is_sudden &&
                size.p_value() < risk_ / static_cast<double>(values_.size()) &&
                are_apart(before, after, size.value)};
  }

  // Drops the cuts that do not hold, the smallest first, as each gives its neighbours more values.
  [[nodiscard]] std::vector<LevelStep> confirm(std::vector<std::size_t>& cuts) const {
    const auto examine_number = [&](std::size_t n) {
      return examine(cuts[n], cuts[n + 1], cuts[n + 2]);
    };
    const auto is_weaker = [](const Candidate& a, const Candidate& b) {
      return std::pair(a.holds, std::abs(a.step.size.value)) <
             std::pair(b.holds, std::abs(b.step.size.value));
    };
    std::vector<Candidate> candidates(cuts.size() - 2);
    for (std::size_t n = 0; n < candidates.size(); ++n) candidates[n] = examine_number(n);
    while (!candidates.empty()) {
      const auto weakest = std::min_element(candidates.begin(), candidates.end(), is_weaker);
      if (weakest->holds) break;
      const std::size_t n = weakest - candidates.begin();
      candidates.erase(weakest);
      cuts.erase(cuts.begin() + n + 1);
      if (n > 0) candidates[n - 1] = examine_number(n - 1);
      if (n < candidates.size()) candidates[n] = examine_number(n);
    }
    std::vector<LevelStep> steps(candidates.size());
    for (std::size_t n = 0; n < steps.size(); ++n) steps[n] = candidates[n].step;
    return steps;
  }

  // It drifts if its last third differs from its first, and its line rises or falls enough.
  [[nodiscard]] LevelStretch stretch(std::size_t begin, std::size_t end) const {
    const Values part = values_.subspan(begin, end - begin);
    if (part.size() >= kShortestDrift) {
      const FittedLine line(Values(smooth_).subspan(begin, part.size()));
      const LogEstimate shift =
          trimmed_difference(part.first(part.size() / 3), part.last(part.size() / 3));
      if (std::abs(line.rise) >= least_size_ && line.rise * shift.value > 0 &&
          shift.p_value() < risk_ / 2) {
        return {begin, end - 1, line.mean - line.rise / 2, line.mean + line.rise / 2};
      }
    }
    const double level = median({part.begin(), part.end()});
    return {begin, end - 1, level, level};
  }

  Values values_;
  std::vector<double> smooth_;
  std::vector<double> sums_;  // of the first n smooth values
  double noise_;
  double least_size_;
  double risk_;
};

}  // namespace

Segmentation segment_series(std::span<const double> values, double least_size, double risk) {
  return values.empty() ? Segmentation() : Segmenter(values, least_size, risk).segment();
}

std::optional<Departure> find_departure(std::span<const double> values, double least_size) {
  constexpr double kNoiseSigmas = 4;
  constexpr double kClearInAnyNoise = 0.4;  // half as long again
  std::optional<Departure> found;
  double best_weight = 0;
  for (std::size_t count = 1; count < std::min(values.size(), kStepWindow); ++count) {
    const Values before = values.first(values.size() - count);
    const Values recent = before.last(std::min(before.size(), kStepWindow));
    const Values after = values.last(count);
    const double level = median({recent.begin(), recent.end()});
    const double size = median({after.begin(), after.end()}) - level;
    const double spread = robust_spread({recent.begin(), recent.end()});
    const double least =
        std::max(least_size, recent.size() < kShortestLevel
                                 ? kClearInAnyNoise
                                 : std::min(kNoiseSigmas * spread, kClearInAnyNoise));
    const auto is_beyond = [&](double value) {
      return std::copysign(1, size) * (value - level) > least;
    };
    const double weight = std::abs(size) * static_cast<double>(count);
    if (weight <= best_weight || !std::all_of(after.begin(), after.end(), is_beyond)) continue;
    best_weight = weight;
    found = {count, size};
  }
  return found;
}

}  // namespace braggbench
