// The terms of a structure factor, straight from the formula: the `baseline` variant, and the form
// factors and lattice sum of all variants.
#pragma once

#include <cstdint>

#include "model/direct_sum.h"
#include "ports/common/arithmetic/portable.hpp"

namespace braggbench::ports {

template <class Real>
struct Complex {
  Real re;
  Real im;
};

using Complex64 = Complex<double>;

BB_INLINE Complex64 operator+(Complex64 a, Complex64 b) { return {a.re + b.re, a.im + b.im}; }
BB_INLINE Complex64 operator*(double s, Complex64 a) { return {s * a.re, s * a.im}; }
BB_INLINE Complex64 operator*(Complex64 a, Complex64 b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// From a Cartesian position to a fractional one: a symmetry operator after a copy's.
struct Placement {
  Mat3 matrix_per_A;
  Vec3 shift;

  BB_INLINE Vec3 operator()(const bb_atom& atom) const {
    return matrix_per_A * as_vec3(atom.position_A) + shift;
  }
};

// A problem as a kernel takes it: by value, with every pointer into the device's memory.
struct DirectSumScene {
  bb_direct_sum problem;
  const Placement* placements;
  std::uint32_t placement_count;
};

BB_INLINE Vec3 index_at(const bb_direct_sum& problem, std::uint64_t number) {
  return as_vec3(problem.indices + 3 * number);
}

// s^2 = |H A|^2 / 4
BB_INLINE double s_squared_of(const bb_direct_sum& problem, Vec3 index) {
  const Vec3 q = index * as_mat3(problem.fractionalise_per_A);
  return dot(q, q) / 4;
}

BB_INLINE Mat3 displacement_tensor_A2(const bb_atom& atom) {
  const double* u = atom.u_A2;
  return {{u[0], u[3], u[4]}, {u[3], u[1], u[5]}, {u[4], u[5], u[2]}};
}

BB_RARE Complex64 form_factor(const bb_species& species, double s_squared) {
  double real = species.c + species.f_prime;
  for (int n = 0; n < 4; ++n) real += species.a[n] * ::exp(-species.b_A2[n] * s_squared);
  return {real, species.f_double_prime};
}

// exp(2 pi i turns)
BB_INLINE Complex64 phasor(double turns) {
  Complex64 z{};
#ifdef BB_DEVICE_PASS
  ::sincospi(2 * turns, &z.im, &z.re);
#elif defined(__SYCL_DEVICE_ONLY__)
  const double angle_rad = 2 * kPi * (turns - ::rint(turns));
  z = {::cos(angle_rad), ::sin(angle_rad)};
#else
  ::sincos(2 * kPi * (turns - ::rint(turns)), &z.im, &z.re);
#endif
  return z;
}

// One atom's share of F_cell, over all its placements.
BB_INLINE Complex64 atom_term(const DirectSumScene& scene, const bb_atom& atom, Vec3 index,
                              double s_squared) {
  Complex64 sum{};
  for (std::uint32_t p = 0; p < scene.placement_count; ++p) {
    const Placement& placement = scene.placements[p];
    Complex64 term = phasor(dot(index, placement(atom)));
    if (atom.anisotropic != 0) {
      const Vec3 g = index * placement.matrix_per_A;
      term = ::exp(-2 * kPi * kPi * dot(g, displacement_tensor_A2(atom) * g)) * term;
    }
    sum = sum + term;
  }
  const double damping = atom.anisotropic != 0 ? 1 : ::exp(-atom.b_A2 * s_squared);
  return (atom.occupancy * damping) * form_factor(scene.problem.species[atom.species], s_squared) *
         sum;
}

// The closed form of the sum of exp(2 pi i h u) over u = 0 ... N - 1. It needs h reduced first.
BB_INLINE Complex64 row_of_cells(double h, double cells) {
  const double d = h - ::rint(h);
  if (d == 0 || cells == 1) return {cells, 0};
  return (phasor(cells * d / 2).im / phasor(d / 2).im) * phasor((cells - 1) * d / 2);
}

// L
BB_INLINE Complex64 lattice_sum(const bb_direct_sum& problem, Vec3 index) {
  Complex64 sum{};
  for (std::size_t cell = 0; cell < problem.cell_shift_count; ++cell) {
    sum = sum + phasor(dot(index, as_vec3(problem.cell_shifts + 3 * cell)));
  }
  return sum * row_of_cells(index.x, problem.block[0]) * row_of_cells(index.y, problem.block[1]) *
         row_of_cells(index.z, problem.block[2]);
}

}  // namespace braggbench::ports
