// Signal masks as 64 x 64 bits: learned from reference spots, and drawn on the frames' bitmaps.
#pragma once

#include <cstdint>

#include "ports/common/reference_spots.hpp"

namespace braggbench::ports {

struct SignalMask {
  static constexpr int kSize = 64;
  static constexpr int kCentre = 32;
  // Two steps of growth and three of clearance stay inside the window.
  static constexpr int kFootprintReach = 26;

  std::uint64_t rows[kSize];  // bit c of row r is pixel (x + c - kCentre, y + r - kCentre)
  int x;
  int y;
  int first_row;
  int end_row;
  bool is_learned;
};

// Row `row` of the bits, each widened to the half-widths given for 0, 1, ... rows away.
template <int... kHalfWidths>
BB_STEP std::uint64_t dilated_row(const std::uint64_t* rows, int row) {
  const auto at = [&](int other) {
    return other >= 0 && other < SignalMask::kSize ? rows[other] : 0;
  };
  std::uint64_t result = 0;
  int distance = 0;
  const auto add_rows = [&](int half_width) {
    std::uint64_t bits = at(row - distance) | at(row + distance);
    for (int step = 0; step < half_width; ++step) bits |= bits << 1U | bits >> 1U;
    result |= bits;
    ++distance;
  };
  (add_rows(kHalfWidths), ...);
  return result;
}

// The reflections that have a frame in a batch.
struct ActiveReflections {
  FrameBatch batch;
  const bb_prediction* predictions;
  bb_reflection* table;
  const std::uint32_t* numbers;  // of their predictions
  SignalMask* masks;
  // Bitmaps of the batch's frames.
  std::uint64_t* signal;
  std::uint64_t* overlap;
  std::uint64_t* near_signal;

  [[nodiscard]] BB_STEP std::uint32_t first_frame(const bb_prediction& prediction) const {
    return larger(prediction.first_frame, batch.first);
  }
  [[nodiscard]] BB_STEP std::uint32_t end_frame(const bb_prediction& prediction) const {
    return smaller(prediction.end_frame, batch.end());
  }
};

// For each prediction: what its row says until it has a mask.
struct StartRows {
  const bb_prediction* predictions;
  bb_reflection* table;

  BB_STEP void operator()(std::uint64_t number) const {
    const bb_prediction& prediction = predictions[number];
    bb_reflection row{};
    row.status = prediction.first_frame == prediction.end_frame ? BB_OUTSIDE : BB_NO_REFERENCE;
    table[number] = row;
  }
};

// A team for each active reflection.
struct LearnMasks : ActiveReflections {
  ReferenceSpots references;

  // Turns a vector in the laboratory into pixels of a panel.
  struct Projection {
    Vec3 x;
    Vec3 y;
  };

  struct MaskSums {
    std::uint64_t pixels;
    std::uint64_t checksum;
  };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t place) const {
    const bb_prediction prediction = predictions[numbers[place]];
    const FramePanel panel = batch.geometry.panel(prediction.panel);
    SignalMask& mask = masks[place];
    const Neighbours neighbours =
        references.nearest(team, prediction.lattice, panel.place_mm(prediction.x, prediction.y));
    std::uint32_t spots[Neighbours::kMost];
    int count = 0;
    Vec3 offsets_mm{};
    for (int n = 0; n < Neighbours::kMost; ++n) {
      spots[n] = static_cast<std::uint32_t>(neighbours.orders[n]);
      if (spots[n] == kNone) continue;
      offsets_mm = offsets_mm + references.matches[spots[n]].offset_mm;
      ++count;
    }
    if (count == 0) return team.once([&] { mask.is_learned = false; });

    const auto dual = [](Vec3 step_mm) { return 1 / dot(step_mm, step_mm) * step_mm; };
    const Projection onto{dual(as_vec3(panel.fast_step_mm)), dual(as_vec3(panel.slow_step_mm))};
    const double x = prediction.x + dot(offsets_mm, onto.x) / count;
    const double y = prediction.y + dot(offsets_mm, onto.y) / count;
    std::uint64_t* footprints = team.scratch();
    team.each(SignalMask::kSize, [&](int row) { footprints[row] = 0; });
    for (int n = 0; n < count; ++n) add_footprint(team, spots[n], onto, x, y);
    team.each(SignalMask::kSize,
              [&](int row) { mask.rows[row] = dilated_row<2, 1, 0>(footprints, row); });

    const std::uint64_t used =
        team.vote(SignalMask::kSize, [&](int row) { return mask.rows[row] != 0; });
    team.once([&] {
      mask.x = static_cast<int>(::floor(x));
      mask.y = static_cast<int>(::floor(y));
      mask.first_row = used == 0 ? 0 : lowest_bit(used);
      mask.end_row = used == 0 ? 0 : highest_bit(used) + 1;
      mask.is_learned = true;
    });
    if (prediction.first_frame >= batch.first) start_row(team, mask, x, y, table[numbers[place]]);
    draw(team, mask, prediction, panel);
  }

  template <class Team>
  BB_STEP void add_footprint(Team& team, std::uint32_t number, const Projection& onto, double x,
                             double y) const {
    const SpotTable& found = references.table;
    const bb_spot spot = found.spots[number];
    const bb_frame_panel& from = batch.geometry.panels[static_cast<std::uint32_t>(spot.panel)];
    const Vec3 fast = as_vec3(from.fast_step_mm);
    const Vec3 slow = as_vec3(from.slow_step_mm);
    const double turn[2][2] = {{dot(fast, onto.x), dot(slow, onto.x)},
                               {dot(fast, onto.y), dot(slow, onto.y)}};
    const std::uint32_t first = found.first_members[number];
    team.each(static_cast<int>(spot.pixel_count), [&](int member) {
      const PanelPixel pixel = found.members[first + member];
      const double along = pixel.x + 0.5 - spot.x;
      const double down = pixel.y + 0.5 - spot.y;
      const double column = ::floor(x + turn[0][0] * along + turn[0][1] * down) - ::floor(x);
      const double row = ::floor(y + turn[1][0] * along + turn[1][1] * down) - ::floor(y);
      if (larger(::fabs(column), ::fabs(row)) > SignalMask::kFootprintReach) return;
      team.set_bits(team.scratch()[SignalMask::kCentre + static_cast<int>(row)],
                    std::uint64_t{1} << (SignalMask::kCentre + static_cast<int>(column)));
    });
  }

  template <class Team>
  BB_STEP static void start_row(Team& team, const SignalMask& mask, double x, double y,
                                bb_reflection& reflection) {
    const auto sums = team.template sum_over_bits<MaskSums>(
        mask.rows, mask.first_row, mask.end_row, [&](MaskSums& sum, int row, int column) {
          const std::uint32_t key = 40503U * (mask.x + column - SignalMask::kCentre) +
                                    69069U * (mask.y + row - SignalMask::kCentre) + 1;
          ++sum.pixels;
          sum.checksum += static_cast<std::uint32_t>(key * key * key);
        });
    team.once([&] {
      reflection = {BB_SUMMED,
                    x,
                    y,
                    static_cast<double>(sums.pixels),
                    static_cast<std::uint32_t>(sums.checksum) * 0x1p-32,
                    0,
                    0,
                    0,
                    0};
    });
  }

  template <class Team>
  BB_STEP void draw(Team& team, const SignalMask& mask, const bb_prediction& prediction,
                    const FramePanel& panel) const {
    const int left = mask.x - SignalMask::kCentre;
    const int skipped = larger(-left, 0);
    const int columns = smaller(panel.width() - left, SignalMask::kSize) - skipped;
    if (columns <= 0 || mask.end_row == 0) return;
    const auto on_panel = [&](std::uint64_t bits) {
      return bits >> skipped & UINT64_MAX >> (SignalMask::kSize - columns);
    };
    team.each(mask.end_row - mask.first_row + 6, [&](int number) {
      const int row = mask.first_row - 3 + number;
      const int y = mask.y + row - SignalMask::kCentre;
      if (y < 0 || y >= panel.height()) return;
      const std::uint32_t element = panel.element(left + skipped, y);
      const std::uint64_t own = on_panel(mask.rows[row]);
      // At a squared distance under 11.
      const std::uint64_t near = on_panel(dilated_row<3, 3, 2, 1>(mask.rows, row));
      for (std::uint32_t frame = first_frame(prediction); frame < end_frame(prediction); ++frame) {
        const std::uint64_t shared = batch.bitmap_of(frame, signal).set(element, own);
        batch.bitmap_of(frame, overlap).set(element, shared);
        batch.bitmap_of(frame, near_signal).set(element, near);
      }
    });
  }
};

}  // namespace braggbench::ports
