// Signal masks as 64 x 64 bits: made from their cells' shapes, and drawn on the frames' bitmaps.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/integration/shape_learner.hpp"

namespace braggbench::ports {

struct SignalMask {
  static constexpr int kSize = 64;
  static constexpr int kCentre = 32;

  // Bit c of row r is pixel (x + c - kCentre, y + r - kCentre).
  std::uint64_t rows[kSize];
  std::uint64_t ellipse[kSize];  // the mask, and what was cut off for the lattice's spacing
  std::uint64_t core[kSize];     // what no gap or edge may touch
  int x;
  int y;
  int first_row;
  int end_row;
  bool is_to_be_summed;

  // The bits of a row that lie on a panel, and the element of the first of them.
  struct OnPanel {
    int skipped;
    std::uint64_t bits;  // counted from that first one
    std::uint32_t element;
  };
  [[nodiscard]] BB_STEP OnPanel row_on(const FramePanel& panel, int row) const {
    const int left = x - kCentre;
    const int skipped = larger(-left, 0);
    const int columns = smaller(panel.width() - left, int{kSize}) - skipped;
    if (columns <= 0 || !panel.contains(0, y + row - kCentre)) return {};
    return {skipped, UINT64_MAX >> (kSize - columns),
            panel.element(left + skipped, y + row - kCentre)};
  }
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

struct ActiveReflections : ActivePredictions {
  bb_reflection* table;
  SignalMask* masks;  // by place
  // Bitmaps of the batch's frames.
  std::uint64_t* signal;
  std::uint64_t* overlap;
  std::uint64_t* near_signal;
};

// A team for each active reflection.
struct DrawMasks : ActiveReflections {
  LearnedShapes learned;

  // On the panel, from the corner of the centre pixel.
  struct Ellipse {
    double x, y;
    Covariance covariance;
    double sigmas;
  };

  struct MaskSums {
    std::uint64_t pixels;
    std::uint64_t checksum;
  };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t place) const {
    const std::uint32_t number = number_of(place);
    const bb_prediction prediction = predictions[number];
    SignalMask& mask = masks[place];
    if (prediction.first_frame == prediction.end_frame)
      return team.once([&] { mask.is_to_be_summed = false; });
    const Membership& member = learned.members[number];
    const CellShape shape = learned.shapes[member.cell];
    team.once([&] { mask.is_to_be_summed = shape.status == BB_SUMMED; });
    if (shape.status == BB_NO_REFERENCE) return;

    const FramePanel panel = batch.geometry.panel(prediction.panel);
    const Ellipse ellipse = ellipse_of(shape, prediction, member.axes[shape.is_turned ? 1 : 0]);
    team.each(SignalMask::kSize,
              [&](int row) { fill_row(mask, row, ellipse, prediction, shape.reach); });
    const std::uint64_t used =
        team.vote(SignalMask::kSize, [&](int row) { return mask.rows[row] != 0; });
    team.once([&] {
      mask.x = pixel_of(prediction.x);
      mask.y = pixel_of(prediction.y);
      mask.first_row = used == 0 ? 0 : Team::lowest_bit(used);
      mask.end_row = used == 0 ? 0 : Team::highest_bit(used) + 1;
    });
    if (prediction.first_frame >= batch.first)
      start_row(team, mask, ellipse, shape.status, table[number]);
    draw(team, mask, prediction, panel);
  }

  BB_STEP static Ellipse ellipse_of(const CellShape& shape, const bb_prediction& prediction,
                                    StackAxes axes) {
    constexpr double kStep = 1.0 / StackAxes::kSteps;
    const double xx = kStep * axes.xx;
    const double xy = kStep * axes.xy;
    const double yx = kStep * axes.yx;
    const double yy = kStep * axes.yy;
    const Profile& profile = shape.profile;
    const Covariance& c = profile.covariance;
    return {prediction.x - ::floor(prediction.x) + xx * profile.x + xy * profile.y,
            prediction.y - ::floor(prediction.y) + yx * profile.x + yy * profile.y,
            {c.form(xx, xy), c.xx * xx * yx + c.xy * (xx * yy + xy * yx) + c.yy * xy * yy,
             c.form(yx, yy)},
            profile.sigmas};
  }

  // Of the pixels whose centres are nearer to `middle` than the root of `squared`.
  BB_STEP static std::uint64_t columns_about(double middle, double squared) {
    if (!(squared > 0)) return 0;
    const double half = smaller(::sqrt(squared), 1e6);
    const int first = larger(pixel_of(middle - half + 0.5), -kWindowReach);
    const int last = smaller(pixel_of(middle + half - 0.5), kWindowReach);
    return first > last ? 0 : UINT64_MAX >> (63 - (last - first)) << (first + SignalMask::kCentre);
  }

  BB_STEP static void fill_row(SignalMask& mask, int row, const Ellipse& ellipse,
                               const bb_prediction& prediction, double reach) {
    const int y = row - SignalMask::kCentre;
    const Covariance& c = ellipse.covariance;
    const double down = y + 0.5 - ellipse.y;
    const auto within = [&](double sigmas) {
      return columns_about(ellipse.x + c.xy / c.yy * down,
                           (sigmas * sigmas - down * down / c.yy) * c.determinant() / c.yy);
    };
    std::uint64_t bits = y < -kWindowReach || y > kWindowReach ? 0 : within(ellipse.sigmas);
    mask.core[row] = within(0.75 * ellipse.sigmas);
    mask.ellipse[row] = bits;
    if (reach != DBL_MAX) {
      const double below = y + 0.5 - (prediction.y - ::floor(prediction.y));
      bits &= columns_about(prediction.x - ::floor(prediction.x), reach * reach - below * below);
    }
    mask.rows[row] = bits;
  }

  template <class Team>
  BB_STEP static void start_row(Team& team, const SignalMask& mask, const Ellipse& ellipse,
                                int status, bb_reflection& reflection) {
    const auto sums = team.template sum_over_bits<MaskSums>(
        mask.rows, mask.first_row, mask.end_row, [&](MaskSums& sum, int row, int column) {
          const std::uint32_t key = 40503U * (mask.x + column - SignalMask::kCentre) +
                                    69069U * (mask.y + row - SignalMask::kCentre) + 1;
          ++sum.pixels;
          sum.checksum += static_cast<std::uint32_t>(key * key * key);
        });
    team.once([&] {
      reflection.status = status;
      reflection.x = mask.x + ellipse.x;
      reflection.y = mask.y + ellipse.y;
      reflection.signal_pixels = static_cast<double>(sums.pixels);
      reflection.mask_checksum = static_cast<std::uint32_t>(sums.checksum) * 0x1p-32;
    });
  }

  template <class Team>
  BB_STEP void draw(Team& team, const SignalMask& mask, const bb_prediction& prediction,
                    const FramePanel& panel) const {
    if (mask.end_row == 0) return;
    team.each(mask.end_row - mask.first_row + 6, [&](int number) {
      const int row = mask.first_row - 3 + number;
      const SignalMask::OnPanel on = mask.row_on(panel, row);
      const std::uint64_t own = mask.rows[row] >> on.skipped & on.bits;
      // At a squared distance under 11.
      const std::uint64_t near = dilated_row<3, 3, 2, 1>(mask.rows, row) >> on.skipped & on.bits;
      for (std::uint32_t frame = first_frame(prediction); frame < end_frame(prediction); ++frame) {
        const std::uint64_t shared = batch.bitmap_of(frame, signal).set<Team>(on.element, own);
        batch.bitmap_of(frame, overlap).set<Team>(on.element, shared);
        batch.bitmap_of(frame, near_signal).set<Team>(on.element, near);
      }
    });
  }
};

}  // namespace braggbench::ports
