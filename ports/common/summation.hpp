// The sum of each reflection over its frames, once all masks are drawn.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ports/common/background_plane.hpp"
#include "ports/common/signal_masks.hpp"

namespace braggbench::ports {

struct PixelOffset {
  std::int16_t x;
  std::int16_t y;
};

inline constexpr int kBackgroundReach = 24;
inline constexpr int kCandidateCount = (2 * kBackgroundReach + 1) * (2 * kBackgroundReach + 1);
inline constexpr int kLeastBackground = 6;

// By squared length, then row, then column.
inline std::vector<PixelOffset> candidate_offsets() {
  std::vector<PixelOffset> offsets;
  for (std::int16_t y = -kBackgroundReach; y <= kBackgroundReach; ++y) {
    for (std::int16_t x = -kBackgroundReach; x <= kBackgroundReach; ++x) offsets.push_back({x, y});
  }
  std::stable_sort(offsets.begin(), offsets.end(), [](PixelOffset a, PixelOffset b) {
    return a.x * a.x + a.y * a.y < b.x * b.x + b.y * b.y;
  });
  return offsets;
}

// A team for each active reflection.
struct SumReflections : ActiveReflections {
  const PixelOffset* candidates;
  double gain;

  // One mask on one frame.
  struct Site {
    const SignalMask& mask;
    const FramePanel& panel;
    const std::int32_t* pixels;
    Bitmap overlap;
    Bitmap near_signal;
  };

  struct Signal {
    SignalSums sums;
    std::int64_t flaws;  // 16 bits for each of BB_EDGE to BB_OVERLAP count their pixels

    BB_STEP void add_flaw(int status) { flaws += std::int64_t{1} << 16 * (status - BB_EDGE); }
    [[nodiscard]] BB_STEP int status() const {
      return flaws == 0 ? BB_SUMMED : BB_EDGE + lowest_bit(flaws) / 16;
    }
  };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t place) const {
    if (!masks[place].is_learned) return;
    const bb_prediction prediction = predictions[numbers[place]];
    const FramePanel panel = batch.geometry.panel(prediction.panel);
    bb_reflection row = table[numbers[place]];
    for (std::uint32_t frame = first_frame(prediction); frame < end_frame(prediction); ++frame) {
      const int status =
          add_frame(team,
                    {masks[place], panel, batch.pixels_of(frame), batch.bitmap_of(frame, overlap),
                     batch.bitmap_of(frame, near_signal)},
                    row);
      if (status != BB_SUMMED && (row.status == int{BB_SUMMED} || status < row.status))
        row.status = status;
    }
    if (row.status != int{BB_SUMMED})
      row.intensity = row.variance = row.background = row.background_pixels = 0;
    team.once([&] { table[numbers[place]] = row; });
  }

  // Returns the frame's status.
  template <class Team>
  BB_STEP int add_frame(Team& team, const Site& site, bb_reflection& row) const {
    const Signal inside = sum_signal(team, site);
    if (inside.status() != BB_SUMMED) return inside.status();
    const int words = choose_background(
        team, site, 2 * larger(static_cast<int>(inside.sums.n), kLeastBackground));
    if (words == 0) return BB_NO_BACKGROUND;
    const Plane first(background_moments(team, site, words, [](int, int, double) { return true; }));
    if (!first.exists) return BB_NO_BACKGROUND;
    const double cut = first.outlier_cut(gain);
    const Moments kept = background_moments(team, site, words, [&](int x, int y, double value) {
      return ::fabs(value - first.at(x, y)) <= cut;
    });
    const Plane plane(kept);
    if (!plane.exists || kept.n < kLeastBackground) return BB_NO_BACKGROUND;
    const Summed summed = sum_over_plane(inside.sums, plane, kept.n, gain);
    row.intensity += summed.intensity;
    row.variance += summed.variance;
    row.background += summed.background;
    row.background_pixels += static_cast<double>(kept.n);
    return BB_SUMMED;
  }

  template <class Team>
  BB_STEP static Signal sum_signal(Team& team, const Site& site) {
    const SignalMask& mask = site.mask;
    return team.template sum_over_bits<Signal>(
        mask.rows, mask.first_row, mask.end_row, [&](Signal& sum, int row, int column) {
          const int x = column - SignalMask::kCentre;
          const int y = row - SignalMask::kCentre;
          if (!site.panel.contains(mask.x + x, mask.y + y)) return sum.add_flaw(BB_EDGE);
          const std::uint32_t element = site.panel.element(mask.x + x, mask.y + y);
          const std::int32_t value = site.pixels[element];
          if (value < site.panel.least_trusted) sum.add_flaw(BB_GAP);
          if (value > site.panel.most_trusted) sum.add_flaw(BB_OVERLOAD);
          if (site.overlap.has(element)) sum.add_flaw(BB_OVERLAP);
          sum.sums = {sum.sums.n + 1, sum.sums.x + x, sum.sums.y + y, sum.sums.v + value};
        });
  }

  // Marks the first `wanted` usable candidates in the team's scratch, one bit each. Returns the
  // number of words, or 0 if there are too few.
  template <class Team>
  BB_STEP int choose_background(Team& team, const Site& site, int wanted) const {
    for (int word = 0; 64 * word < kCandidateCount; ++word) {
      std::uint64_t usable = team.vote(smaller(64, kCandidateCount - 64 * word), [&](int bit) {
        const PixelOffset offset = candidates[64 * word + bit];
        const int x = site.mask.x + offset.x;
        const int y = site.mask.y + offset.y;
        if (!site.panel.contains(x, y)) return false;
        const std::uint32_t element = site.panel.element(x, y);
        return !site.near_signal.has(element) && site.panel.trusts(site.pixels[element]);
      });
      for (wanted -= count_bits(usable); wanted < 0; ++wanted)
        usable ^= std::uint64_t{1} << highest_bit(usable);
      team.once([&] { team.scratch()[word] = usable; });
      if (wanted == 0) return word + 1;
    }
    return 0;
  }

  template <class Team, class Keeps>
  BB_STEP Moments background_moments(Team& team, const Site& site, int words,
                                     const Keeps& keeps) const {
    return team.template sum_over_bits<Moments>(
        team.scratch(), 0, words, [&](Moments& moments, int word, int bit) {
          const PixelOffset offset = candidates[64 * word + bit];
          const std::int32_t value =
              site.pixels[site.panel.element(site.mask.x + offset.x, site.mask.y + offset.y)];
          if (keeps(offset.x, offset.y, value)) moments.add(offset.x, offset.y, value);
        });
  }
};

}  // namespace braggbench::ports
