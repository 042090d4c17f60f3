// The sum of each reflection over its frames, once all masks are drawn.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ports/common/algorithms/integration/background_plane.hpp"
#include "ports/common/algorithms/integration/signal_masks.hpp"

namespace braggbench::ports {

inline constexpr int kBackgroundReach = 31;
inline constexpr int kCandidateCount = (2 * kBackgroundReach + 1) * (2 * kBackgroundReach + 1);
inline constexpr int kLeastBackground = 24;
inline constexpr int kMostRejections = 4;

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

// Sums over a reflection's frames that its row has no room for.
struct Carried {
  double seam;  // the counts along the cuts through its ellipse
  double summed_pixels;
};

// While its frames are added, a row's variance is that of the background alone.
struct RowsInProgress {
  const bb_prediction* predictions;
  bb_reflection* table;
  Carried* carried;
};

// For each prediction: what its row says until it has a mask.
struct StartRows : RowsInProgress {
  BB_STEP void operator()(std::uint64_t number) const {
    const bb_prediction& prediction = predictions[number];
    bb_reflection row{};
    row.status = prediction.first_frame == prediction.end_frame ? BB_OUTSIDE : BB_NO_REFERENCE;
    table[number] = row;
    carried[number] = {};
  }
};

// For each prediction, after the last frame.
struct FinishRows : RowsInProgress {
  double gain;

  BB_STEP void operator()(std::uint64_t number) const {
    bb_reflection& row = table[number];
    const double seam = carried[number].seam;
    const double counted = larger(row.variance + gain * larger(row.intensity, 0.0), gain * gain);
    row.variance = counted + seam * seam;
    if (row.status == int{BB_SUMMED} &&
        seam > larger(0.1 * ::fabs(row.intensity), 2 * ::sqrt(counted))) {
      row.status = BB_OVERLAP;
    }
    if (row.status == int{BB_SUMMED}) {
      row.signal_pixels = carried[number].summed_pixels /
                          (predictions[number].end_frame - predictions[number].first_frame);
    } else {
      row.intensity = row.variance = row.background = row.background_pixels = 0;
    }
  }
};

// A team for each active reflection.
struct SumReflections : ActiveReflections {
  const PixelOffset* candidates;
  Carried* carried;
  double gain;

  // One mask on one frame.
  struct Site {
    const SignalMask& mask;
    const Territory& territory;
    const FramePanel& panel;
    const std::int32_t* pixels;
    Bitmap overlap;
    Bitmap near_signal;

    [[nodiscard]] BB_STEP std::int32_t value_at(PixelOffset offset) const {
      return pixels[panel.element(mask.x + offset.x, mask.y + offset.y)];
    }
  };

  struct Signal {
    SignalSums sums;
    SignalSums seam;
    std::int64_t flaws;  // 16 bits for each of BB_EDGE to BB_OVERLAP count their pixels

    BB_STEP void add_flaw(int status) { flaws += std::int64_t{1} << 16 * (status - BB_EDGE); }
    template <class Team>
    [[nodiscard]] BB_STEP int status() const {
      return flaws == 0 ? BB_SUMMED : BB_EDGE + Team::lowest_bit(flaws) / 16;
    }
  };

  struct Background {
    Plane plane{Moments{}};
    double variance = 0;  // of one pixel about it
  };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t place) const {
    if (!masks[place].is_to_be_summed) return;
    const std::uint32_t number = number_of(place);
    const bb_prediction prediction = predictions[number];
    const FramePanel panel = batch.geometry.panel(prediction.panel);
    bb_reflection row = table[number];
    Carried sums = carried[number];
    for (std::uint32_t frame = first_frame(prediction); frame < end_frame(prediction); ++frame) {
      const int status = add_frame(team, site_of(place, panel, frame), row, sums);
      if (status != BB_SUMMED && (row.status == int{BB_SUMMED} || status < row.status))
        row.status = status;
    }
    team.once([&] {
      table[number] = row;
      carried[number] = sums;
    });
  }

  [[nodiscard]] BB_STEP Site site_of(std::uint64_t place, const FramePanel& panel,
                                     std::uint32_t frame) const {
    return {
        masks[place],
        territories[place * windows_each() + frame - first_frame(predictions[number_of(place)])],
        panel,
        batch.pixels_of(frame),
        batch.bitmap_of(frame, overlap),
        batch.bitmap_of(frame, near_signal)};
  }

  // Returns the frame's status.
  template <class Team>
  BB_STEP int add_frame(Team& team, const Site& site, bb_reflection& row, Carried& sums) const {
    const Signal inside = sum_signal(team, site, row.signal_pixels);
    if (inside.status<Team>() != BB_SUMMED) return inside.status<Team>();
    const int words = choose_background(team, site, background_wanted(inside.sums.n));
    const Background background = fit_background(team, site, words, gain);
    if (!background.plane.exists) return BB_NO_BACKGROUND;
    row.intensity += background.plane.counts_above(inside.sums);
    row.variance += background.variance * background.plane.variance_factor(inside.sums);
    row.background += background.plane.sum_under(inside.sums);
    row.background_pixels += background.plane.pixels;
    sums.seam += background.plane.counts_above(inside.seam);
    sums.summed_pixels += static_cast<double>(inside.sums.n);
    return BB_SUMMED;
  }

  BB_STEP static int background_wanted(std::int64_t signal_pixels) {
    return larger(64, smaller(3 * static_cast<int>(signal_pixels), 1024));
  }

  // A row of the mask, without what another mask has a better claim to, and without those
  // pixels of its tails that are missing.
  template <class Team>
  BB_STEP static std::uint64_t kept_row(const Site& site, int row) {
    const std::uint64_t bits = site.mask.rows[row];
    if (bits == 0) return 0;
    const SignalMask::OnPanel on = site.mask.row_on(site.panel, row);
    const std::uint64_t shared = (site.overlap.word_from(on.element) & on.bits) << on.skipped;
    std::uint64_t lost = 0;
    for_each_bit<Team>(bits & shared, [&](int column) {
      if (!site.territory.holds(column - SignalMask::kCentre, row - SignalMask::kCentre))
        lost |= std::uint64_t{1} << column;
    });
    for_each_bit<Team>(bits & ~site.mask.core[row], [&](int column) {
      const int x = site.mask.x + column - SignalMask::kCentre;
      const int y = site.mask.y + row - SignalMask::kCentre;
      if (!site.panel.contains(x, y) ||
          site.pixels[site.panel.element(x, y)] < site.panel.least_trusted) {
        lost |= std::uint64_t{1} << column;
      }
    });
    return bits & ~lost;
  }

  template <class Team>
  BB_STEP static Signal sum_signal(Team& team, const Site& site, double mask_pixels) {
    const SignalMask& mask = site.mask;
    std::uint64_t* kept = team.scratch();
    std::uint64_t* cut_off = kept + SignalMask::kSize;
    team.each(SignalMask::kSize, [&](int turn) {
      const int row = (turn + SignalMask::kSize / 4) % SignalMask::kSize;  // the middle comes first
      kept[row] = kept_row<Team>(site, row);
      cut_off[row] = mask.ellipse[row] & ~kept[row];
    });
    auto inside = team.template sum_over_bits<Signal>(
        kept, mask.first_row, mask.end_row, [&](Signal& sum, int row, int column) {
          const int x = column - SignalMask::kCentre;
          const int y = row - SignalMask::kCentre;
          if (!site.panel.contains(mask.x + x, mask.y + y)) return sum.add_flaw(BB_EDGE);
          const std::int32_t value = site.pixels[site.panel.element(mask.x + x, mask.y + y)];
          if (value < site.panel.least_trusted) sum.add_flaw(BB_GAP);
          if (value > site.panel.most_trusted) sum.add_flaw(BB_OVERLOAD);
          sum.sums.add(x, y, value);
          if ((dilated_row<1, 0>(cut_off, row) >> column & 1U) != 0) sum.seam.add(x, y, value);
        });
    if (site.territory.is_doubled || 3 * static_cast<double>(inside.sums.n) <= 2 * mask_pixels)
      inside.add_flaw(BB_OVERLAP);
    return inside;
  }

  // Marks up to `wanted` usable candidates in the team's scratch, one bit each. Returns the number
  // of words.
  template <class Team>
  BB_STEP int choose_background(Team& team, const Site& site, int wanted) const {
    int word = 0;
    for (; wanted > 0 && 64 * word < kCandidateCount; ++word) {
      std::uint64_t usable = team.vote(smaller(64, kCandidateCount - 64 * word), [&](int bit) {
        const PixelOffset offset = candidates[64 * word + bit];
        const int x = site.mask.x + offset.x;
        const int y = site.mask.y + offset.y;
        const bool is_on_panel = site.panel.contains(x, y);
        const std::uint32_t element = is_on_panel ? site.panel.element(x, y) : 0;
        const bool is_trusted = site.panel.trusts(site.pixels[element]);
        const bool is_clear = !site.near_signal.has(element);
        return is_on_panel && is_trusted && is_clear;
      });
      if (Team::count_bits(usable) > wanted) {
        usable &= team.vote(64, [&](int bit) {
          return Team::count_bits(usable & ((std::uint64_t{1} << bit) - 1)) < wanted;
        });
      }
      wanted -= Team::count_bits(usable);
      team.once([&] { team.scratch()[word] = usable; });
    }
    return word;
  }

  // To the candidates in the team's scratch, from which it takes the outliers.
  template <class Team>
  BB_STEP Background fit_background(Team& team, const Site& site, int words, double photon) const {
    std::uint64_t* chosen = team.scratch();
    for (int round = 0;; ++round) {
      const Plane plane(team.template sum_over_bits<Moments>(
          chosen, 0, words, [&](Moments& moments, int word, int bit) {
            const PixelOffset offset = candidates[64 * word + bit];
            moments.add(offset.x, offset.y, site.value_at(offset));
          }));
      if (!plane.exists || plane.pixels < kLeastBackground) return {};
      const auto is_chosen = [&](int word, int bit) { return (chosen[word] >> bit & 1U) != 0; };
      const auto residual = [&](int number) {
        return site.value_at(candidates[number]) -
               plane.at(candidates[number].x, candidates[number].y);
      };
      struct Squares {
        double sum;
      };
      const auto squares = team.template sum<Squares>(64 * words, [&](Squares& all, int number) {
        if (is_chosen(number / 64, number % 64)) all.sum += residual(number) * residual(number);
      });
      const double variance = squares.sum / (plane.pixels - 3);
      const double cut = 4 * ::sqrt(variance) + 2 * photon;
      bool is_clean = true;
      for (int word = 0; word < words && round < kMostRejections; ++word) {
        if (chosen[word] == 0) continue;
        const std::uint64_t outliers = team.vote(64, [&](int bit) {
          return is_chosen(word, bit) && ::fabs(residual(64 * word + bit)) > cut;
        });
        if (outliers == 0) continue;
        is_clean = false;
        team.once([&] { chosen[word] &= ~outliers; });
      }
      if (is_clean) return {plane, variance};
    }
  }
};

}  // namespace braggbench::ports
