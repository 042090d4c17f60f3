// The factors of one term of a structure factor, which model/direct_sum.h names.
#pragma once

#include <complex>
#include <numbers>

#include "model/direct_sum.h"
#include "reference/coordinates.hpp"
#include "reference/experiment.hpp"

namespace braggbench::reference {

using Complex = std::complex<double>;

// exp(2 pi i turns)
inline Complex phasor(double turns) {
  return std::polar(1.0, 2 * std::numbers::pi * (turns - std::rint(turns)));
}

// f(s) = sum of a exp(-b s^2) + c + f' + i f'', where s = sin(theta) / lambda.
// International Tables for Crystallography, volume C, section 6.1.1.
inline Complex form_factor(const bb_species& species, double s_squared) {
  Complex f(species.c + species.f_prime, species.f_double_prime);
  for (int n = 0; n < 4; ++n) f += species.a[n] * std::exp(-species.b_A2[n] * s_squared);
  return f;
}

inline Matrix3d displacement_tensor_A2(const bb_atom& atom) {
  const double* u = atom.u_A2;
  return (Matrix3d() << u[0], u[3], u[4], u[3], u[1], u[5], u[4], u[5], u[2]).finished();
}

// The Debye-Waller factor D = exp(-B s^2), or exp(-2 pi^2 g U g) for an anisotropic atom.
// Trueblood et al., Acta Cryst. A52, 770 (1996).
inline double debye_waller_factor(const bb_atom& atom, const ScatteringVector& g,
                                  double s_squared) {
  using std::numbers::pi;
  if (atom.anisotropic == 0) return std::exp(-(atom.b_A2 * s_squared));
  return std::exp(-(2 * pi * pi * g.per_A.dot(displacement_tensor_A2(atom) * g.per_A.transpose())));
}

// One image of the model's atoms: a copy (M, v), and then a symmetry operator (R, T). An atom at r
// has the phase H.(R A (M r + v) + T) = g.r + turns.
struct Mate {
  ScatteringVector g;
  double turns;
};

inline Mate mate_for(const Indices& h, const Matrix3d& fractionalise, const bb_operator& symmetry,
                     const bb_operator& copy) {
  const ScatteringVector turned{h.hkl * as_matrix(&symmetry.matrix[0][0]) * fractionalise};
  return {{turned.per_A * as_matrix(&copy.matrix[0][0])},
          phase_turns(turned, Position{as_vector(copy.shift)}) +
              phase_turns(h, FractionalPosition{as_vector(symmetry.shift)})};
}

// Laue's interference function: the sum of exp(2 pi i h u) over a row of cells u = 0 ... N - 1.
// With d = h - round(h) it is exp(i pi (N - 1) d) sin(pi N d) / sin(pi d).
inline Complex row_of_cells(double h, double cells) {
  using std::numbers::pi;
  const double d = h - std::rint(h);
  if (cells == 1 || d == 0) return cells;
  return phasor((cells - 1) * d / 2) * std::sin(pi * cells * d) / std::sin(pi * d);
}

}  // namespace braggbench::reference
