#include "experiment/quality/frame_quality.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

namespace braggbench {
namespace {

struct SortedSpot : RatedSpot {
  bool is_ice = false;
  bool is_outlier = false;

  [[nodiscard]] double squared() const { return radius_per_A * radius_per_A; }
  [[nodiscard]] double cubed() const { return squared() * radius_per_A; }
  // ln(I / sigma), where sigma^2 = I
  [[nodiscard]] double signal() const { return std::log(photons) / 2; }
};

// Hexagonal ice is P 63/m m c, in which h h l is absent for odd l.
bool is_on_ice_ring(double squared_per_A2, double width_per_A2) {
  constexpr double kAxisA = 4.498;
  constexpr double kHeightA = 7.338;
  const double most = squared_per_A2 + width_per_A2 / 2;
  const auto in_plane = [](int h, int k) {
    return 4 * (h * h + h * k + k * k) / (3 * kAxisA * kAxisA);
  };
  for (int h = 0; in_plane(h, 0) < most; ++h) {
    for (int k = 0; k <= h && in_plane(h, k) < most; ++k) {
      // The largest l within the band, and then the largest that is present.
      auto l = static_cast<int>(kHeightA * std::sqrt(most - in_plane(h, k)));
      if (h == k) l -= l % 2;
      const double ring = in_plane(h, k) + l * l / (kHeightA * kHeightA);
      if (ring > 0 && ring > most - width_per_A2) return true;
    }
  }
  return false;
}

// After Read (1999): Wilson's statistics give a spot over -ln(0.01) times the mean a chance of 1%.
void mark_outliers(std::span<SortedSpot> shell) {
  for (bool has_marked = true; std::exchange(has_marked, false);) {
    double photons = 0;
    double count = 0;
    for (const SortedSpot& spot : shell) {
      if (spot.is_ice || spot.is_outlier) continue;
      photons += spot.photons;
      ++count;
    }
    for (SortedSpot& spot : shell) {
      if (spot.is_outlier || !(spot.photons >= -std::log(0.01) * photons / count)) continue;
      spot.is_outlier = has_marked = true;
    }
  }
}

// Each shell of equal population gives a point: the signal of its spot at the 90th percentile, at
// the resolution of that at the 10th. The limit is the outermost spot below the line through them.
double dmin_by_signal_A(std::vector<SortedSpot>& spots) {
  const std::size_t shells = std::clamp<std::size_t>(spots.size() / 20, 5, 20);
  const auto end_of = [&](std::size_t shell) {
    return std::lround(static_cast<double>(shell) * (static_cast<double>(spots.size()) / shells));
  };
  double n = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
  for (std::size_t shell = 0; shell < shells; ++shell) {
    // DIALS's first shell lacks the innermost spot.
    const std::span all(spots.begin() + std::max(end_of(shell), 1L),
                        spots.begin() + end_of(shell + 1));
    if (std::ranges::all_of(all, &SortedSpot::is_ice)) continue;
    mark_outliers(all);
    std::vector<SortedSpot> kept(all.begin(), all.end());
    std::erase_if(kept, [](const SortedSpot& spot) { return spot.is_ice || spot.is_outlier; });
    std::ranges::stable_sort(kept, {}, &SortedSpot::photons);
    const double x = kept[kept.size() / 10].squared();
    const double y = kept[kept.size() * 9 / 10].signal();
    ++n;
    sum_x += x;
    sum_y += y;
    sum_xx += x * x;
    sum_xy += x * y;
  }
  if (n < 2) return -1;
  const double slope = (n * sum_xy - sum_x * sum_y) / (n * sum_xx - sum_x * sum_x);
  const auto outermost = std::find_if(spots.rbegin(), spots.rend(), [&](const SortedSpot& spot) {
    return !spot.is_ice && !spot.is_outlier &&
           spot.signal() < sum_y / n + slope * (spot.squared() - sum_x / n);
  });
  return outermost == spots.rend() ? -1 : 1 / outermost->radius_per_A;
}

template <class Order>
double pairs_in_order(std::span<const double> values, Order order) {
  double pairs = 0;
  for (std::size_t later = 0; later < values.size(); ++later) {
    for (const double earlier : values.first(later)) pairs += order(earlier, values[later]) ? 1 : 0;
  }
  const auto count = static_cast<double>(values.size());
  return pairs / (count * (count - 1) / 2);
}

// Method 1 of Zhang et al. (2006). 1 / d^3 grows evenly with a spot's rank until the spots thin
// out. The limit is where that curve lies furthest from its steepest chord.
ResolutionEstimate estimate_by_knee(std::span<const SortedSpot> spots) {
  constexpr std::size_t kMostPoints = 40;
  const std::size_t stride = std::max<std::size_t>(2, (spots.size() - 1) / kMostPoints + 1);
  const auto rise = [&](std::size_t point) {
    return spots[point * stride].cubed() - spots[0].cubed();
  };
  std::vector<double> slopes;
  for (std::size_t point = 1; point < spots.size() / stride; ++point)
    slopes.push_back(rise(point) / static_cast<double>(point));
  const auto steepest = std::max_element(slopes.begin() + 3, slopes.end());

  std::vector<double> gaps;
  double sum = 0;
  double squares = 0;
  for (std::size_t point = 0; std::ssize(gaps) <= steepest - slopes.begin(); ++point) {
    const double gap = gaps.emplace_back(std::abs(*steepest * point - rise(point)));
    sum += gap;
    squares += gap * gap;
  }
  const auto count = static_cast<double>(gaps.size());
  const double near_widest =
      std::ranges::max(gaps) - std::sqrt((squares - sum * sum / count) / (count - 1)) / 2;
  std::size_t knee = gaps.size() - 1;
  while (knee > 0 && !(gaps[knee] > near_widest)) --knee;
  return {1 / spots[knee * stride].radius_per_A, pairs_in_order(slopes, std::greater_equal())};
}

// Their method 2. Of shells of equal volume, the limit ends the first of two in a row that have
// under 15% of the spots of the innermost two.
ResolutionEstimate estimate_by_shells(std::span<const SortedSpot> spots) {
  const auto count = static_cast<double>(spots.size());
  const auto in_first =
      static_cast<std::size_t>(std::ceil(std::min(std::max(25.0, 0.05 * count), 0.25 * count)));
  const double first = spots.front().cubed();
  const double volume = spots.back().cubed() - first;
  if (!(spots[in_first].cubed() > first)) return {};
  const double shells =
      std::clamp(std::ceil(volume / (spots[in_first].cubed() - first)), 20.0, 40.0);
  std::vector<double> counts(static_cast<std::size_t>(shells));
  for (const SortedSpot& spot : spots) {
    const double shell = std::ceil((spot.cubed() - first) / volume * shells) - 1;
    if (shell >= 0) ++counts[static_cast<std::size_t>(shell)];
  }
  const double few = 0.15 * (counts[0] + counts[1]) / 2;
  std::size_t last = 0;
  while (last + 2 < counts.size() && !(counts[last] < few && counts[last + 1] < few)) ++last;
  return {1 / std::cbrt(first + static_cast<double>(last + 1) * volume / shells),
          pairs_in_order(counts, std::less_equal())};
}

}  // namespace

FrameQuality rate_frame(std::span<const RatedSpot> spots, std::optional<double> ice_width_per_A2) {
  FrameQuality quality{.spots = spots.size(), .by_knee = {}, .by_shells = {}};
  std::vector<SortedSpot> sorted;
  for (const RatedSpot& given : spots) {
    SortedSpot spot{given};
    spot.is_ice = ice_width_per_A2 && is_on_ice_ring(spot.squared(), *ice_width_per_A2);
    quality.spots_above_4_A += 4 * spot.radius_per_A < 1 ? 1 : 0;
    quality.spots_without_ice += spot.is_ice ? 0 : 1;
    quality.photons_without_ice += spot.is_ice ? 0 : spot.photons;
    if (spot.photons > 0) sorted.push_back(spot);
  }
  constexpr std::size_t kTooFew = 10;
  if (std::min(quality.spots_without_ice, sorted.size()) <= kTooFew) return quality;
  std::ranges::sort(sorted, {}, &SortedSpot::radius_per_A);
  quality.dmin_by_signal_A = dmin_by_signal_A(sorted);
  quality.by_knee = estimate_by_knee(sorted);
  quality.by_shells = estimate_by_shells(sorted);
  return quality;
}

}  // namespace braggbench
