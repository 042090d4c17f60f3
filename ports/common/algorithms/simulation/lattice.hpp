// The lattice factor L of the four crystal shapes, without branches or library calls.
// `Real` is double, or float for mixed precision, where indices are still reduced in fp64.
#pragma once

#include <cstdint>
#include <type_traits>

#include "model/simulation.h"
#include "ports/common/algorithms/simulation/structure_factors.hpp"
#include "ports/common/arithmetic/elementary.hpp"

namespace braggbench::ports {

inline constexpr double kRoundScale = 0.723601254558268;
inline constexpr double kGaussWidth = 0.63;

struct LatticeSample {
  Node nearest;   // with the lattice's kNodeBias added to each index
  double factor;  // L or -L
};

template <class Real>
class SquareLattice;

template <>
class SquareLattice<double> {
 public:
  static constexpr bool kCompact = false;
  static constexpr std::int32_t kNodeBias = 0;

  explicit SquareLattice(const bb_crystal& crystal)
      : cells_{1.0 * crystal.cell_count[0], 1.0 * crystal.cell_count[1],
               1.0 * crystal.cell_count[2]} {}

  BB_INLINE LatticeSample operator()(Vec3 index) const {
    const Grating h = grating(index.x, cells_.x);
    const Grating k = grating(index.y, cells_.y);
    const Grating l = grating(index.z, cells_.z);
    return {{h.nearest, k.nearest, l.nearest},
            (h.numerator * k.numerator * l.numerator) /
                (h.denominator * k.denominator * l.denominator)};
  }

 private:
  struct Grating {
    std::int32_t nearest;
    double numerator;
    double denominator;
  };

  // sin(pi N D) / sin(pi D). The tiny shift turns 0 / 0 into the limit N.
  BB_INLINE static Grating grating(double index, double cells) {
    const Split node = split(index);
    const double offset = node.remainder + 1e-40;
    return {node.nearest, sin_pi_over_pi(split(cells * offset).remainder), sin_pi_over_pi(offset)};
  }

  Vec3 cells_;
};

// D is held in 32-bit fixed point, where N D mod 1 is one exact multiplication.
template <>
class SquareLattice<float> {
 public:
  static constexpr bool kCompact = false;
  static constexpr std::int32_t kNodeBias = 0x41380000;  // the upper word of 1.5 2^20

  explicit SquareLattice(const bb_crystal& crystal)
      : a_(crystal.cell_count[0]), b_(crystal.cell_count[1]), c_(crystal.cell_count[2]) {}

  BB_INLINE LatticeSample operator()(Vec3 index) const {
    const Grating h = grating(index.x, a_);
    const Grating k = grating(index.y, b_);
    const Grating l = grating(index.z, c_);
    return {{h.nearest, k.nearest, l.nearest},
            quotient(h.numerator * k.numerator * l.numerator,
                     h.denominator * k.denominator * l.denominator)};
  }

 private:
  // D is shifted by this, which turns 0 / 0 into the limit N. Its cube is still a float.
  static constexpr float kTiny = 0x1p-40F;

  struct Axis {
    std::uint32_t cells;
    float tiny_cells;

    explicit Axis(std::uint32_t count) : cells(count), tiny_cells(kTiny * count) {}
  };

  struct Grating {
    std::int32_t nearest;
    float numerator;
    float denominator;
  };

  // For |index| < 2^19. Next to 1.5 2^20 a double's last bit is worth 2^-32, so with 1/2 added its
  // upper word counts to the nearest node and its lower word is D + 1/2.
  BB_INLINE static Grating grating(double index, Axis axis) {
    const auto bits = bit_cast<std::uint64_t>(index + (0x1.8p20 + 0.5));
    const std::uint32_t offset = static_cast<std::uint32_t>(bits) ^ 0x80000000U;
    return {static_cast<std::int32_t>(bits >> 32U), sine(axis.cells * offset, axis.tiny_cells),
            sine(offset, kTiny)};
  }

  BB_INLINE static float sine(std::uint32_t fraction, float shift) {
    return scaled_sin_pi(static_cast<float>(static_cast<std::int32_t>(fraction)) * 0x1p-32F +
                         shift);
  }

  Axis a_;
  Axis b_;
  Axis c_;
};

// The other shapes are N times a profile in rho^2. A compact one is negligible far from a node.

template <class Real>
struct RoundProfile {
  static constexpr bool kCompact = false;

  // 3 (sin x / x - cos x) / x^2 cancels below x = 1, where its Taylor series takes over.
  BB_INLINE static double at(double rho_squared) {
    const double rho = ::sqrt(rho_squared);
    const double x_squared = kPi * kPi * rho_squared;
    const double turn = split(rho).remainder;
    const double inverse = 1 / larger(rho, 0.25);
    const double sine = sin_pi_over_pi(static_cast<Real>(turn));
    const double cosine = kPi * sin_pi_over_pi(static_cast<Real>(0.5 - ::fabs(turn)));
    const double closed = 3 / (kPi * kPi) * (sine * inverse - cosine) * inverse * inverse;
    const double series =
        polynomial(static_cast<Real>(smaller(x_squared, 1.0)), 1, -1.0 / 10, 1.0 / 280,
                   -1.0 / 15120, 1.0 / 1330560, -1.0 / 172972800, 1.0 / 31135104000,
                   -1.0 / 7410154752000, 1.0 / 2252687044608000);
    return kRoundScale * (x_squared < 1 ? series : closed);
  }
};

template <class Real>
struct GaussProfile {
  static constexpr bool kCompact = true;

  BB_INLINE static double at(double rho_squared) {
    return power_of_two<Real>(rho_squared * (-kLog2E / kGaussWidth));
  }

  // The square of that at rho^2 = a t + b, which must not pass the most.
  static constexpr double kMostRhoSquared = 500 * kGaussWidth / kLog2E;
  BB_INLINE static double squared_at(double a, double t, double b) {
    constexpr double kRate = -2 * kLog2E / kGaussWidth;
    return bounded_power_of_two<Real>(kRate * a * t + kRate * b);
  }
};

struct TophatProfile {
  static constexpr bool kCompact = true;

  BB_INLINE static double at(double /*rho_squared*/) { return 1; }

  static constexpr double kMostRhoSquared = HUGE_VAL;
  BB_INLINE static double squared_at(double /*a*/, double /*t*/, double /*b*/) { return 1; }
};

BB_INLINE double total_cells(const bb_crystal& crystal) {
  return 1.0 * crystal.cell_count[0] * crystal.cell_count[1] * crystal.cell_count[2];
}

template <class Profile>
class RadialLattice {
 public:
  static constexpr bool kCompact = Profile::kCompact;
  static constexpr std::int32_t kNodeBias = 0;

  explicit RadialLattice(const bb_crystal& crystal)
      : metric_(as_mat3(crystal.spot_metric)),
        cutoff_(crystal.spot_cutoff),
        cells_(total_cells(crystal)) {}

  BB_INLINE LatticeSample operator()(Vec3 index) const {
    const Split h = split(index.x);
    const Split k = split(index.y);
    const Split l = split(index.z);
    const Vec3 rho = metric_ * Vec3{h.remainder, k.remainder, l.remainder};
    const double rho_squared = dot(rho, rho);
    const double factor = cells_ * Profile::at(rho_squared);
    return {{h.nearest, k.nearest, l.nearest}, rho_squared < cutoff_ ? factor : 0};
  }

 private:
  Mat3 metric_;
  double cutoff_;
  double cells_;
};

// The box in which to look up a sample's nearest node.
template <class Lattice>
BB_INLINE IndexBox biased(const IndexBox& box) {
  constexpr std::int32_t kBias = Lattice::kNodeBias;
  return {{box.first.h + kBias, box.first.k + kBias, box.first.l + kBias}, box.count};
}

// Calls use(lattice) with the lattice of the crystal's shape.
template <class Real, class Use>
void with_lattice(const bb_crystal& crystal, const Use& use) {
  switch (crystal.shape) {
    case BB_SQUARE: return use(SquareLattice<Real>(crystal));
    case BB_ROUND: return use(RadialLattice<RoundProfile<Real>>(crystal));
    case BB_GAUSS: return use(RadialLattice<GaussProfile<Real>>(crystal));
    default: return use(RadialLattice<TophatProfile>(crystal));
  }
}

}  // namespace braggbench::ports
