#include "reference/direct_sum.hpp"

#include "reference/direct_sum_bounds.hpp"
#include "reference/direct_sum_terms.hpp"

namespace braggbench::reference {
namespace {

ComplexEstimate operator*(const ComplexEstimate& a, const ComplexEstimate& b) {
  return {a.value * b.value, std::abs(a.value) * b.error + a.error * (std::abs(b.value) + b.error)};
}

// The sum over all mates and atoms of occupancy x D x f x exp(2 pi i phase).
ComplexEstimate cell_sum(const bb_direct_sum& problem, const Indices& h, const Rounding& rounding) {
  const Matrix3d fractionalise = as_matrix(&problem.fractionalise_per_A[0][0]);
  const double s_squared = (h.hkl * fractionalise).squaredNorm() / 4;
  std::vector<Complex> f;
  for (const bb_species& species : std::span(problem.species, problem.species_count))
    f.push_back(form_factor(species, s_squared));

  std::complex<long double> sum;
  CellSumBound bound(problem, h, s_squared, rounding);
  for (const bb_operator& symmetry : std::span(problem.symmetry, problem.symmetry_count)) {
    for (const bb_operator& copy : std::span(problem.copies, problem.copy_count)) {
      const auto [g, turns] = mate_for(h, fractionalise, symmetry, copy);
      bound.start_mate(symmetry, copy);
      for (const bb_atom& atom : std::span(problem.atoms, problem.atom_count)) {
        const Position r{as_vector(atom.position_A)};
        const double amplitude = atom.occupancy * debye_waller_factor(atom, g, s_squared);
        sum += amplitude * f[atom.species] * phasor(phase_turns(g, r) + turns);
        bound.add_term(atom, amplitude, f[atom.species]);
      }
      bound.note_sum(Complex(sum));
    }
  }
  return {Complex(sum), bound.error()};
}

// L: the sum over the displaced cells, times that over a block of cells.
ComplexEstimate lattice_sum(const bb_direct_sum& problem, const Indices& h,
                            const Rounding& rounding) {
  ComplexEstimate sum;
  for (std::size_t cell = 0; cell < problem.cell_shift_count; ++cell) {
    const FractionalPosition shift{as_vector(problem.cell_shifts + 3 * cell)};
    sum.value += phasor(phase_turns(h, shift));
    sum.error += cell_phasor_error(h, shift, problem.cell_shift_count, rounding);
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double cells = problem.block[axis];
    sum = sum * ComplexEstimate{row_of_cells(h.hkl[axis], cells),
                                row_of_cells_error(h.hkl[axis], cells, rounding)};
  }
  return sum;
}

}  // namespace

ComplexEstimate DirectSum::structure_factor(std::uint64_t index) const {
  const Indices h{Eigen::RowVector3d(problem_.indices + 3 * index)};
  return lattice_sum(problem_, h, rounding_) * cell_sum(problem_, h, rounding_);
}

}  // namespace braggbench::reference
