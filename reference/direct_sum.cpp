#include "reference/direct_sum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "reference/experiment.hpp"

namespace braggbench::reference {
namespace {

using Complex = std::complex<double>;
using Eigen::RowVector3d;
using std::numbers::pi;

// exp(2 pi i turns)
Complex phasor(double turns) { return std::polar(1.0, 2 * pi * (turns - std::rint(turns))); }

ComplexEstimate operator*(const ComplexEstimate& a, const ComplexEstimate& b) {
  return {a.value * b.value, std::abs(a.value) * b.error + a.error * (std::abs(b.value) + b.error)};
}

struct FormFactor {
  Complex value;
  double modulus = 0;  // of its parts, which may cancel
};

// f(s) = sum of a exp(-b s^2) + c + f' + i f''
FormFactor form_factor(const bb_species& species, double s_squared) {
  FormFactor f{{species.c + species.f_prime, species.f_double_prime},
               std::abs(species.c) + std::abs(species.f_prime) + std::abs(species.f_double_prime)};
  for (int n = 0; n < 4; ++n) {
    const double gaussian = species.a[n] * std::exp(-species.b_A2[n] * s_squared);
    f.value += gaussian;
    f.modulus += std::abs(gaussian) * (1 + std::abs(species.b_A2[n] * s_squared));
  }
  return f;
}

Matrix3d displacement_tensor_A2(const bb_atom& atom) {
  const double* u = atom.u_A2;
  return (Matrix3d() << u[0], u[3], u[4], u[3], u[1], u[5], u[4], u[5], u[2]).finished();
}

// F_cell. The error has three parts: each term's factors, its phase, and the summation.
ComplexEstimate cell_sum(const bb_direct_sum& problem, const RowVector3d& h,
                         const Rounding& rounding) {
  const Matrix3d fractionalise = as_matrix(&problem.fractionalise_per_A[0][0]);
  const double s_squared = (h * fractionalise).squaredNorm() / 4;
  // At least |H A|, and as large as the parts from which a port may build a phase or an exponent.
  const double reach_per_A = h.cwiseAbs() * fractionalise.rowwise().norm();
  std::vector<FormFactor> form_factors;
  for (const bb_species& species : std::span(problem.species, problem.species_count)) {
    form_factors.push_back(form_factor(species, s_squared));
  }
  const double terms = 1.0 * problem.atom_count * problem.copy_count * problem.symmetry_count;
  const double relative_error =
      rounding.term_error() / 2 + 4 * std::sqrt(terms) * rounding.sum_epsilon;

  std::complex<long double> sum;
  double error = 0;
  double largest_sum = 0;
  for (const bb_operator& symmetry : std::span(problem.symmetry, problem.symmetry_count)) {
    const RowVector3d turned_per_A = h * as_matrix(&symmetry.matrix[0][0]) * fractionalise;
    for (const bb_operator& copy : std::span(problem.copies, problem.copy_count)) {
      // H.(R A (M r + v) + T) = g.r + turns
      const RowVector3d g = turned_per_A * as_matrix(&copy.matrix[0][0]);
      const double turns =
          turned_per_A.dot(as_vector(copy.shift)) + h.dot(as_vector(symmetry.shift));
      const double shift_parts = reach_per_A * as_vector(copy.shift).norm() +
                                 h.cwiseAbs().dot(as_vector(symmetry.shift).cwiseAbs());

      for (const bb_atom& atom : std::span(problem.atoms, problem.atom_count)) {
        const Vector3d position = as_vector(atom.position_A);
        double exponent = atom.b_A2 * s_squared;
        double exponent_parts = std::abs(exponent);
        if (atom.anisotropic != 0) {
          const Matrix3d u = displacement_tensor_A2(atom);
          exponent = 2 * pi * pi * g.dot(u * g.transpose());
          exponent_parts = 2 * pi * pi * u.norm() * reach_per_A * reach_per_A;
        }
        const FormFactor& f = form_factors[atom.species];
        const double amplitude = atom.occupancy * std::exp(-exponent);
        sum += amplitude * f.value * phasor(g.dot(position) + turns);

        const double turn_error =
            2 * rounding.index_epsilon * (shift_parts + reach_per_A * position.norm()) +
            2 * rounding.fraction_step;
        const double term_error =
            relative_error + 4 * rounding.term_epsilon * exponent_parts + 2 * pi * turn_error;
        error += std::abs(amplitude) * (std::sqrt(std::norm(f.value)) * term_error +
                                        4 * rounding.index_epsilon * f.modulus) +
                 rounding.gauss_floor * f.modulus;
      }
      largest_sum = std::max(largest_sum, std::abs(Complex(sum)));
    }
  }
  // Near a low-order peak like terms pile up, and a running sum rounds each of them the same way.
  return {Complex(sum), error + terms * rounding.sum_epsilon * largest_sum / 4};
}

// The sum of exp(2 pi i h u) over u = 0 ... N - 1, with d = h - round(h):
// exp(i pi (N - 1) d) sin(pi N d) / sin(pi d). Its error is that of the phases pi N d.
ComplexEstimate row_of_cells(double h, double cells, const Rounding& rounding) {
  const double d = h - std::rint(h);
  if (cells == 1) return {1, 0};
  if (d == 0) return {cells, 0};
  const double envelope = std::min(cells, 1 / std::abs(std::sin(pi * d)));
  return {phasor((cells - 1) * d / 2) * std::sin(pi * cells * d) / std::sin(pi * d),
          envelope * rounding.term_epsilon * (4 + 2 * pi * cells * std::abs(d))};
}

ComplexEstimate lattice_sum(const bb_direct_sum& problem, const RowVector3d& h,
                            const Rounding& rounding) {
  ComplexEstimate sum;
  const double relative_error =
      4 * (rounding.term_epsilon + std::sqrt(problem.cell_shift_count) * rounding.sum_epsilon);
  for (std::size_t cell = 0; cell < problem.cell_shift_count; ++cell) {
    const Vector3d shift = as_vector(problem.cell_shifts + 3 * cell);
    sum.value += phasor(h.dot(shift));
    sum.error +=
        relative_error + 4 * pi * rounding.index_epsilon * h.cwiseAbs().dot(shift.cwiseAbs());
  }
  for (int axis = 0; axis < 3; ++axis)
    sum = sum * row_of_cells(h[axis], problem.block[axis], rounding);
  return sum;
}

}  // namespace

ComplexEstimate DirectSum::structure_factor(std::uint64_t index) const {
  const RowVector3d h(problem_.indices + 3 * index);
  return lattice_sum(problem_, h, rounding_) * cell_sum(problem_, h, rounding_);
}

}  // namespace braggbench::reference
