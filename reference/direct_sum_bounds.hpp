// How far rounding may move the sums of direct_sum.cpp. docs/kernels.md derives these bounds.
#pragma once

#include <span>
#include <vector>

#include "reference/direct_sum_terms.hpp"

namespace braggbench::reference {

// For the sum over one cell. The error has three parts: each term's factors, its phase, and the
// summation. Tell it each mate, then that mate's terms, and then the sum so far.
class CellSumBound {
 public:
  CellSumBound(const bb_direct_sum& problem, const Indices& h, double s_squared,
               const Rounding& rounding)
      : h_(h),
        s_squared_(s_squared),
        rounding_(rounding),
        reach_per_A_(h.hkl.cwiseAbs() *
                     as_matrix(&problem.fractionalise_per_A[0][0]).rowwise().norm()),
        terms_(1.0 * problem.atom_count * problem.copy_count * problem.symmetry_count),
        relative_error_(rounding.term_error() / 2 + 4 * std::sqrt(terms_) * rounding.sum_epsilon) {
    for (const bb_species& species : std::span(problem.species, problem.species_count))
      form_factor_parts_.push_back(moduli_of_parts(species));
  }

  void start_mate(const bb_operator& symmetry, const bb_operator& copy) {
    shift_parts_ = reach_per_A_ * as_vector(copy.shift).norm() +
                   h_.hkl.cwiseAbs().dot(as_vector(symmetry.shift).cwiseAbs());
  }

  // The term is `amplitude` x f x a phasor.
  void add_term(const bb_atom& atom, double amplitude, Complex f) {
    using std::numbers::pi;
    const double exponent_parts =
        atom.anisotropic == 0
            ? std::abs(atom.b_A2 * s_squared_)
            : 2 * pi * pi * displacement_tensor_A2(atom).norm() * reach_per_A_ * reach_per_A_;
    const double turn_error =
        2 * rounding_.index_epsilon *
            (shift_parts_ + reach_per_A_ * as_vector(atom.position_A).norm()) +
        2 * rounding_.fraction_step;
    const double term_error =
        relative_error_ + 4 * rounding_.term_epsilon * exponent_parts + 2 * pi * turn_error;
    const double f_parts = form_factor_parts_[atom.species];
    error_ += std::abs(amplitude) *
                  (std::sqrt(std::norm(f)) * term_error + 4 * rounding_.index_epsilon * f_parts) +
              rounding_.gauss_floor * f_parts;
  }

  void note_sum(Complex sum) { largest_sum_ = std::max(largest_sum_, std::abs(sum)); }

  // Near a low-order peak like terms pile up, and a running sum rounds each of them the same way.
  [[nodiscard]] double error() const {
    return error_ + terms_ * rounding_.sum_epsilon * largest_sum_ / 4;
  }

 private:
  // The parts of a form factor may cancel, so its error follows their moduli.
  [[nodiscard]] double moduli_of_parts(const bb_species& species) const {
    double sum = std::abs(species.c) + std::abs(species.f_prime) + std::abs(species.f_double_prime);
    for (int n = 0; n < 4; ++n) {
      const double exponent = species.b_A2[n] * s_squared_;
      sum += std::abs(species.a[n] * std::exp(-exponent)) * (1 + std::abs(exponent));
    }
    return sum;
  }

  Indices h_;
  double s_squared_;
  Rounding rounding_;
  // At least |H A|, and as large as the parts from which a port may build a phase or an exponent.
  double reach_per_A_;
  double terms_;
  double relative_error_;
  std::vector<double> form_factor_parts_;  // by species
  double shift_parts_ = 0;
  double error_ = 0;
  double largest_sum_ = 0;
};

// For the phasor of one of `count` displaced cells.
inline double cell_phasor_error(const Indices& h, const FractionalPosition& shift,
                                std::uint32_t count, const Rounding& rounding) {
  return 4 * (rounding.term_epsilon + std::sqrt(count) * rounding.sum_epsilon) +
         4 * std::numbers::pi * rounding.index_epsilon * h.hkl.cwiseAbs().dot(shift.xyz.cwiseAbs());
}

// It is the error of the phases pi N d, under the envelope of the fringes.
inline double row_of_cells_error(double h, double cells, const Rounding& rounding) {
  using std::numbers::pi;
  const double d = h - std::rint(h);
  if (cells == 1 || d == 0) return 0;
  const double envelope = std::min(cells, 1 / std::abs(std::sin(pi * d)));
  return envelope * rounding.term_epsilon * (4 + 2 * pi * cells * std::abs(d));
}

}  // namespace braggbench::reference
