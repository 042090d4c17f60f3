// Which spots are references for which lattice, and the search for those nearest to a prediction.
#pragma once

#include <cfloat>
#include <cstdint>

#include "model/integration.h"
#include "ports/common/spots.hpp"

namespace braggbench::ports {

inline constexpr std::uint32_t kNone = UINT32_MAX;
inline constexpr double kMatchDistance = 3;

// A hash table of predictions by their cell of 8 x 8 pixels and, in a sweep, 8 frames.
struct PredictionCells {
  const bb_prediction* predictions;
  std::uint32_t first;  // the table holds those from here on
  bool is_sweep;
  std::uint32_t* heads;
  std::uint32_t head_mask;  // their number less one
  std::uint32_t* next;

  BB_STEP static std::int64_t cell_of(double coordinate) {
    return static_cast<std::int64_t>(::floor(coordinate / 8));
  }
  [[nodiscard]] BB_STEP std::int64_t layer_of(double z) const {
    return cell_of(is_sweep ? z : 8 * z);
  }
  [[nodiscard]] BB_STEP std::uint32_t& head(std::uint64_t panel, std::uint64_t x, std::uint64_t y,
                                            std::uint64_t z) const {
    constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;
    return heads[(((panel * kGolden + z) * kGolden + y) * kGolden + x) * kGolden >> 32U &
                 head_mask];
  }

  // The nearest on the spot's panel, if it is close enough; of equally near ones, the first.
  [[nodiscard]] BB_STEP std::uint32_t match(const bb_spot& spot) const {
    const auto panel = static_cast<std::uint32_t>(spot.panel);
    const double depth = is_sweep ? kMatchDistance : 0;
    std::uint32_t nearest = kNone;
    double least = kMatchDistance * kMatchDistance;
    const auto try_chain = [&](std::uint32_t number) {
      for (; number != kNone; number = next[number - first]) {
        const bb_prediction& p = predictions[number];
        const Vec3 apart{spot.x - p.x, spot.y - p.y, spot.z - p.z};
        const double squared = dot(apart, apart);
        if (p.panel != panel || (!is_sweep && ::fabs(apart.z) >= 0.5)) continue;
        if (squared > least || (squared == least && number > nearest)) continue;
        nearest = number;
        least = squared;
      }
    };
    for (auto z = layer_of(spot.z - depth); z <= layer_of(spot.z + depth); ++z) {
      for (auto y = cell_of(spot.y - kMatchDistance); y <= cell_of(spot.y + kMatchDistance); ++y) {
        for (auto x = cell_of(spot.x - kMatchDistance); x <= cell_of(spot.x + kMatchDistance); ++x)
          try_chain(head(panel, x, y, z));
      }
    }
    return nearest;
  }
};

// For each prediction that the table is to hold.
struct HashPredictions : PredictionCells {
  BB_STEP void operator()(std::uint64_t place) const {
    const auto number = static_cast<std::uint32_t>(first + place);
    const bb_prediction& p = predictions[number];
    next[place] = atomic_exchange(head(p.panel, cell_of(p.x), cell_of(p.y), layer_of(p.z)), number);
  }
};

struct SpotMatch {
  Vec3 offset_mm;     // observed minus predicted
  std::uint32_t bin;  // kNone if the spot is no reference
  std::uint32_t place_in_bin;
};

struct ReferenceSpot {
  Vec3 place_mm;
  std::uint64_t order;  // panel << 32 | spot, which settles ties
};

// The nearest so far, in order. It is only indexed by constants, so that it stays in registers.
struct Neighbours {
  static constexpr int kMost = 10;
  double squared_mm2[kMost];
  std::uint64_t orders[kMost];

  BB_STEP Neighbours() {
    for (int n = 0; n < kMost; ++n) {
      squared_mm2[n] = DBL_MAX;
      orders[n] = UINT64_MAX;
    }
  }

  [[nodiscard]] BB_STEP double reach_mm2() const { return squared_mm2[kMost - 1]; }

  BB_STEP void offer(double squared, std::uint64_t order) {
    const auto precedes = [&](int n) {
      return squared < squared_mm2[n] || (squared == squared_mm2[n] && order < orders[n]);
    };
    for (int n = kMost - 1; n >= 0; --n) {
      if (!precedes(n)) return;
      const bool moves_on = n > 0 && precedes(n - 1);
      squared_mm2[n] = moves_on ? squared_mm2[n - 1] : squared;
      orders[n] = moves_on ? orders[n - 1] : order;
    }
  }
};

// Equal steps along one axis of the laboratory.
struct Ruler {
  Vec3 axis;
  double start_mm;
  double step_mm;
  std::uint32_t count;

  [[nodiscard]] BB_STEP double steps_to(Vec3 place_mm) const {
    return (dot(place_mm, axis) - start_mm) / step_mm;
  }
  [[nodiscard]] BB_STEP std::uint32_t step_of(Vec3 place_mm) const {
    return static_cast<std::uint32_t>(larger(0.0, smaller(steps_to(place_mm), count - 1.0)));
  }
};

// References sorted by lattice, then into strips across the detector, then into bins along each.
struct ReferenceSpots {
  FrameGeometry geometry;
  SpotTable table;
  Ruler strips;
  Ruler bins;
  std::uint32_t first_lattice;
  SpotMatch* matches;  // by spot
  std::uint64_t* bin_starts;
  ReferenceSpot* sorted;

  [[nodiscard]] BB_STEP std::uint32_t first_bin(std::uint32_t lattice, std::uint32_t strip) const {
    return ((lattice - first_lattice) * strips.count + strip) * bins.count;
  }
  [[nodiscard]] BB_STEP std::uint32_t bin_of(std::uint32_t lattice, Vec3 place_mm) const {
    return first_bin(lattice, strips.step_of(place_mm)) + bins.step_of(place_mm);
  }

  // It takes the strips by their distance, until none can hold anything nearer.
  template <class Team>
  BB_STEP Neighbours nearest(Team& team, std::uint32_t lattice, Vec3 place_mm) const {
    Neighbours neighbours;
    const double across = strips.steps_to(place_mm);
    std::uint32_t first = strips.step_of(place_mm);  // those searched so far are [first, end)
    std::uint32_t end = first;
    while (first > 0 || end < strips.count) {
      const bool is_nearer_back = first < end && across - first < end - across;
      const bool goes_back = end == strips.count || (first > 0 && is_nearer_back);
      const double gap = goes_back ? across - first : end - across;
      const double gap_mm = larger(gap - kRoundingSteps, 0.0) * strips.step_mm;
      if (gap_mm * gap_mm > neighbours.reach_mm2()) break;
      search_strip(team, first_bin(lattice, goes_back ? --first : end++), place_mm, gap_mm,
                   neighbours);
    }
    return neighbours;
  }

 private:
  static constexpr double kRoundingSteps = 0.01;

  // It walks away from the place on both sides, until no bin can hold anything nearer.
  template <class Team>
  BB_STEP void search_strip(Team& team, std::uint32_t strip_start, Vec3 place_mm, double across_mm,
                            Neighbours& neighbours) const {
    constexpr std::uint64_t kStride = 16;
    const auto squared_to = [&](std::uint64_t n) {
      const Vec3 apart = sorted[n].place_mm - place_mm;
      return dot(apart, apart);
    };
    const auto is_past_reach = [&](std::uint64_t n) {
      const double along_mm = ::fabs(dot(sorted[n].place_mm - place_mm, bins.axis)) -
                              (1 + kRoundingSteps) * bins.step_mm;
      return along_mm > 0 && along_mm * along_mm + across_mm * across_mm > neighbours.reach_mm2();
    };
    const std::uint64_t first = bin_starts[strip_start];
    const std::uint64_t end = bin_starts[strip_start + bins.count];
    std::uint64_t left = bin_starts[strip_start + bins.step_of(place_mm)];
    std::uint64_t right = left;
    for (;;) {
      const std::uint64_t on_left =
          left > first && !is_past_reach(left - 1) ? smaller(kStride, left - first) : 0;
      const std::uint64_t on_right =
          right < end && !is_past_reach(right) ? smaller(kStride, end - right) : 0;
      if (on_left + on_right == 0) return;
      left -= on_left;
      const auto candidate = [&](std::uint64_t n) {
        return n < on_left ? left + n : right + n - on_left;
      };
      const std::uint64_t close = team.vote(static_cast<int>(on_left + on_right), [&](int n) {
        return squared_to(candidate(n)) * (1 - 1e-12) <= neighbours.reach_mm2();
      });
      for_each_bit(close, [&](int n) {
        neighbours.offer(squared_to(candidate(n)), sorted[candidate(n)].order);
      });
      right += on_right;
    }
  }
};

// For each spot. It leaves the size of each bin in `bin_starts`.
struct MatchSpots : ReferenceSpots {
  PredictionCells cells;

  BB_STEP void operator()(std::uint64_t number) const {
    const bb_spot spot = table.spots[number];
    const std::uint32_t nearest = cells.match(spot);
    matches[number].bin = kNone;
    if (nearest == kNone) return;
    const bb_prediction prediction = cells.predictions[nearest];
    const FramePanel panel = geometry.panel(prediction.panel);
    const std::uint32_t bin = bin_of(prediction.lattice, panel.place_mm(spot.x, spot.y));
    matches[number] = {panel.step_mm(spot.x - prediction.x, spot.y - prediction.y), bin,
                       static_cast<std::uint32_t>(atomic_add(bin_starts[bin], 1))};
  }
};

// For each spot.
struct SortReferences : ReferenceSpots {
  BB_STEP void operator()(std::uint64_t number) const {
    const SpotMatch& match = matches[number];
    if (match.bin == kNone) return;
    const bb_spot spot = table.spots[number];
    const auto panel = static_cast<std::uint32_t>(spot.panel);
    sorted[bin_starts[match.bin] + match.place_in_bin] = {
        geometry.panel(panel).place_mm(spot.x, spot.y), std::uint64_t{panel} << 32U | number};
  }
};

}  // namespace braggbench::ports
