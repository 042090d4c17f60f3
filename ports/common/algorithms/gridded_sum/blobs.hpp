// The density of the atoms at the points of a box, drawn in lines along its middle axis.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/gridded_sum/plan.hpp"
#include "ports/common/arithmetic/elementary.hpp"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

// height 2^-(xx x^2 + zz (z - z_slope x)^2 + yy (y - middle(x, z))^2), in steps from its centre.
struct Gaussian {
  double height;
  double xx, zz, yy;
  double z_slope, y_per_x, y_per_z;

  BB_INLINE static Gaussian with(double electrons, const Mat3& covariance) {
    const double z_slope = covariance.x.z / covariance.x.x;
    const double z_variance = covariance.z.z - z_slope * covariance.x.z;
    const double y_per_z = (covariance.y.z - z_slope * covariance.x.y) / z_variance;
    const double y_per_x = (covariance.x.y - y_per_z * covariance.x.z) / covariance.x.x;
    const double y_variance = covariance.y.y - y_per_x * covariance.x.y - y_per_z * covariance.y.z;
    return {electrons / ::sqrt(8 * kPi * kPi * kPi * covariance.x.x * z_variance * y_variance),
            kLog2E / 2 / covariance.x.x,
            kLog2E / 2 / z_variance,
            kLog2E / 2 / y_variance,
            z_slope,
            y_per_x,
            y_per_z};
  }

  [[nodiscard]] BB_INLINE double middle(double x, double z) const {
    return y_per_x * x + y_per_z * z;
  }
  // The exponent at the middle of a line.
  [[nodiscard]] BB_INLINE double depth(double x, double z) const {
    return xx * x * x + zz * (z - z_slope * x) * (z - z_slope * x);
  }
};

// Both ends count.
struct StepRange {
  int first;
  int last;

  // The whole numbers within `half_width` of [low, high].
  BB_INLINE static StepRange about(double low, double high, double half_width) {
    return {static_cast<int>(::ceil(low - half_width)), static_cast<int>(high + half_width)};
  }
  [[nodiscard]] BB_INLINE int count() const { return last + 1 - first; }
};

// The real part of a form factor is five Gaussians, with its constant, and f'' is one.
inline constexpr int kRealGaussians = 5;
inline constexpr int kImaginaryGaussians = 1;

// One placed atom. A team holds it in its scratch.
template <int kGaussians>
struct Blob {
  Vec3 centre;   // in the box
  double limit;  // of the widest Gaussian's exponent
  StepRange ranges[3];
  int widest;
  int is_sheared;
  Gaussian gaussians[kGaussians];
  // Each Gaussian's factor in each row. A sheared blob has only one row, for draw_sheared.
  double rows[2 * kMostBlobReach][kGaussians];

  // The columns of a plane whose lines meet the blob.
  [[nodiscard]] BB_INLINE StepRange columns_of(int plane) const {
    const Gaussian& g = gaussians[widest];
    const double x = plane - centre.x;
    const double z = centre.z + g.z_slope * x;
    return StepRange::about(z, z, ::sqrt(larger(limit - g.xx * x * x, 0.0) / g.zz));
  }

  // For the lines of a plane from `column` on, one in each lane. Calls add(row, value), which must
  // call value(lane) once for each lane.
  template <class Lanes, class Add>
  BB_INLINE void draw_lines(int plane, int column, const Add& add) const {
    const Gaussian& g = gaussians[widest];
    const double x = plane - centre.x;
    const double near_z = column - centre.z;
    const double far_z = near_z + (Lanes::kCount - 1);
    const double room = limit - g.depth(x, larger(near_z, smaller(g.z_slope * x, far_z)));
    if (room < 0) return;
    const double near_y = centre.y + g.middle(x, near_z);
    const double far_y = centre.y + g.middle(x, far_z);
    StepRange line =
        StepRange::about(smaller(near_y, far_y), larger(near_y, far_y), ::sqrt(room / g.yy));
    line = {larger(line.first, ranges[1].first), smaller(line.last, ranges[1].last)};
    if (line.first > line.last) return;
    // All lines start in their middles, so that a GPU's neighbouring threads meet in one row.
    const int start = larger(line.first, smaller(split((near_y + far_y) / 2).nearest, line.last));
    if (is_sheared != 0) {
      draw_sheared<Lanes>(x, near_z, line, start, add);
    } else {
      draw_upright<Lanes>(x, near_z, line, start, add);
    }
  }

 private:
  using Each = UnrolledLanes<kGaussians>;

  template <class Lanes, class Add>
  BB_INLINE void draw_upright(double x, double near_z, StepRange line, int start,
                              const Add& add) const {
    PerLane<Lanes> peaks[kGaussians];
    Each::each([&](int n) {
      const Gaussian g = gaussians[n];
      Lanes::each(
          [&](int lane) { peaks[n][lane] = g.height * power_of_two(-g.depth(x, near_z + lane)); });
    });
    const auto draw_row = [&](int row) {
      const double* factors = rows[row - ranges[1].first];
      add(row, [&](int lane) {
        double value = peaks[0][lane] * factors[0];
        for (int n = 1; n < kGaussians; ++n) value += peaks[n][lane] * factors[n];
        return value;
      });
    };
    for (int row = start; row <= line.last; ++row) draw_row(row);
    for (int row = start - 1; row >= line.first; --row) draw_row(row);
  }

  // From one row to the next a Gaussian changes by a ratio, and that ratio by a constant factor.
  template <class Lanes, class Add>
  BB_INLINE void draw_sheared(double x, double near_z, StepRange line, int start,
                              const Add& add) const {
    PerLane<Lanes> at_start[kGaussians];
    PerLane<Lanes> upwards[kGaussians];
    Each::each([&](int n) {
      const Gaussian g = gaussians[n];
      Lanes::each([&](int lane) {
        const double y = start - centre.y - g.middle(x, near_z + lane);
        const double depth = g.depth(x, near_z + lane) + g.yy * y * y;
        at_start[n][lane] = (depth < 950 ? g.height : 0) * power_of_two(-depth);
        upwards[n][lane] = power_of_two(-g.yy * (2 * y + 1));
      });
    });
    PerLane<Lanes> values[kGaussians];
    PerLane<Lanes> ratios[kGaussians];
    const auto draw_row = [&](int row) {
      add(row, [&](int lane) {
        double sum = 0;
        for (int n = 0; n < kGaussians; ++n) {
          sum += values[n][lane];
          values[n][lane] *= ratios[n][lane];
          ratios[n][lane] *= rows[0][n];
        }
        return sum;
      });
    };
    Each::each([&](int n) {
      values[n] = at_start[n];
      ratios[n] = upwards[n];
    });
    for (int row = start; row <= line.last; ++row) draw_row(row);
    Each::each([&](int n) {
      Lanes::each([&](int lane) {
        const double downwards = rows[0][n] / upwards[n][lane];
        values[n][lane] = at_start[n][lane] * downwards;
        ratios[n][lane] = downwards * rows[0][n];
      });
    });
    for (int row = start - 1; row >= line.first; --row) draw_row(row);
  }
};

template <int kGaussians>
struct Blobs : PlacedAtoms {
  static constexpr int kScratchWords = sizeof(Blob<kGaussians>) / sizeof(std::uint64_t);

  const bb_species* species;
  Vec3 period;
  Mat3 covariance_per_A2;
  double blur_A2;
  double cutoff;
  StepBlock box;

  [[nodiscard]] BB_INLINE Vec3 centre_of(std::uint32_t number) const {
    const Vec3 steps = placement(number)(atom(number));
    const auto in_box = [&](double step, double cell, int first) {
      return (cell == 0 ? step : step - cell * ::floor(step / cell)) - first;
    };
    return {in_box(steps.x, period.x, box.first[0]), in_box(steps.y, period.y, box.first[1]),
            in_box(steps.z, period.z, box.first[2])};
  }

  [[nodiscard]] BB_INLINE bool is_empty(std::uint32_t number) const {
    return atom(number).occupancy == 0 ||
           (kGaussians == kImaginaryGaussians && species[atom(number).species].f_double_prime == 0);
  }

  // The density is multiplied by `scale`.
  template <class Team>
  BB_STEP void prepare(Team& team, std::uint32_t number, double scale,
                       Blob<kGaussians>& blob) const {
    const bb_atom& own = atom(number);
    const bb_species& kind = species[own.species];
    int widest = 0;
    for (int n = 1; n < kGaussians; ++n) widest = b_A2(kind, n) > b_A2(kind, widest) ? n : widest;
    team.each(kGaussians, [&](int n) {
      const Mat3 covariance = covariance_of(number, b_A2(kind, n));
      blob.gaussians[n] = Gaussian::with(scale * own.occupancy * electrons(kind, n), covariance);
      if (n != widest) return;
      blob.centre = centre_of(number);
      blob.limit = kLog2E * cutoff;
      blob.widest = widest;
      blob.is_sheared = own.anisotropic != 0 || is_sheared(covariance_per_A2) ? 1 : 0;
      for (int axis = 0; axis < 3; ++axis) {
        blob.ranges[axis] = StepRange::about(blob.centre[axis], blob.centre[axis],
                                             ::sqrt(2 * cutoff * covariance[axis][axis]));
      }
    });
    team.each(
        blob.is_sheared != 0 ? kGaussians : blob.ranges[1].count() * kGaussians, [&](int entry) {
          const int row = entry / kGaussians;
          const double y = blob.ranges[1].first + row - blob.centre.y;
          blob.rows[row][entry % kGaussians] = power_of_two(-blob.gaussians[entry % kGaussians].yy *
                                                            (blob.is_sheared != 0 ? 2 : y * y));
        });
  }

 private:
  BB_INLINE static double electrons(const bb_species& kind, int n) {
    if (kGaussians == kImaginaryGaussians) return kind.f_double_prime;
    return n == 0 ? kind.c + kind.f_prime : kind.a[n - 1];
  }
  BB_INLINE static double b_A2(const bb_species& kind, int n) {
    return n == 0 || kind.a[n - 1] == 0 ? 0 : kind.b_A2[n - 1];
  }

  [[nodiscard]] BB_INLINE Mat3 covariance_of(std::uint32_t number, double b_A2) const {
    const bb_atom& own = atom(number);
    if (own.anisotropic == 0) return (blur_A2 + own.b_A2 + b_A2) * covariance_per_A2;
    const Mat3& steps_per_A = placement(number).matrix_per_A;
    return (blur_A2 + b_A2) * covariance_per_A2 +
           steps_per_A * displacement_tensor_A2(own) * transposed(steps_per_A);
  }
};

}  // namespace braggbench::ports
