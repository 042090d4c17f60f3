// The lattice factor L of the four crystal shapes, without branches or library calls.
// `Real` is double, or float for mixed precision, where indices are still reduced in fp64.
#pragma once

#include <cstdint>
#include <type_traits>

#include "model/simulation.h"
#include "ports/common/elementary.hpp"
#include "ports/common/structure_factors.hpp"

namespace braggbench::ports {

inline constexpr double kRoundScale = 0.723601254558268;
inline constexpr double kGaussWidth = 0.63;

struct LatticeSample {
  Node nearest;
  double factor;  // L or -L
};

template <class Real>
class SquareLattice;

template <>
class SquareLattice<double> {
 public:
  static constexpr bool kCompact = false;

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

  explicit SquareLattice(const bb_crystal& crystal)
      : na_(crystal.cell_count[0]), nb_(crystal.cell_count[1]), nc_(crystal.cell_count[2]) {}

  BB_INLINE LatticeSample operator()(Vec3 index) const {
    const FixedPoint h = fixed_point(index.x);
    const FixedPoint k = fixed_point(index.y);
    const FixedPoint l = fixed_point(index.z);
    return {{h.nearest, k.nearest, l.nearest},
            quotient(sine(na_ * h.offset) * sine(nb_ * k.offset) * sine(nc_ * l.offset),
                     sine(h.offset) * sine(k.offset) * sine(l.offset))};
  }

 private:
  struct FixedPoint {
    std::int32_t nearest;
    std::uint32_t offset;  // D 2^32, in two's complement
  };

  // For |index| < 2^19. Next to 1.5 2^20 a double's last bit is worth 2^-32, so its upper word
  // counts whole indices and its lower word is the fraction. An odd offset never divides by 0.
  BB_INLINE static FixedPoint fixed_point(double index) {
    constexpr std::int32_t kUpperWordOfShift = 0x41380000;
    const auto bits = bit_cast<std::uint64_t>(index + 0x1.8p20);
    const auto fraction = static_cast<std::uint32_t>(bits);
    const auto upper_word = static_cast<std::uint32_t>(bits >> 32U);
    return {static_cast<std::int32_t>(upper_word + (fraction >> 31U)) - kUpperWordOfShift,
            fraction | 1U};
  }

  BB_INLINE static float sine(std::uint32_t fraction) {
    return sin_pi_over_pi(static_cast<float>(static_cast<std::int32_t>(fraction)) * 0x1p-32F);
  }

  std::uint32_t na_;
  std::uint32_t nb_;
  std::uint32_t nc_;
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
};

struct TophatProfile {
  static constexpr bool kCompact = true;

  BB_INLINE static double at(double /*rho_squared*/) { return 1; }
};

BB_INLINE double total_cells(const bb_crystal& crystal) {
  return 1.0 * crystal.cell_count[0] * crystal.cell_count[1] * crystal.cell_count[2];
}

template <class Profile>
class RadialLattice {
 public:
  static constexpr bool kCompact = Profile::kCompact;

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
