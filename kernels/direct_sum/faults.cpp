// The direct sum with a block for each index, and its faults.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "ports/common/algorithms/direct_sum/inputs.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

using Terms = std::span<const Complex64>;

// One atom at one placement.
struct Term {
  const bb_direct_sum& problem;
  const bb_atom& atom;
  const Placement& placement;
  const bb_operator& symmetry;  // the placement's
  Vec3 index;
  double s_squared;

  [[nodiscard]] double turns() const { return dot(index, placement(atom)); }

  // D, with the matrix that takes the axes of U to fractional ones.
  [[nodiscard]] double damping_in(const Mat3& to_fractional_per_A) const {
    if (atom.anisotropic == 0) return std::exp(-atom.b_A2 * s_squared);
    const Vec3 g = index * to_fractional_per_A;
    return std::exp(-2 * kPi * kPi * dot(g, displacement_tensor_A2(atom) * g));
  }
};

double damping_of(const Term& term) { return term.damping_in(term.placement.matrix_per_A); }
Complex64 phase_of(const Term& term) { return phasor(term.turns()); }
Complex64 damped(Complex64 form, double damping, const bb_species& /*species*/) {
  return damping * form;
}
Complex64 sum_over_cells(const bb_direct_sum& problem, Vec3 index) {
  return lattice_sum(problem, index);
}

// Each thread of the block adds every 256th term. Then each wave folds its lanes into the first,
// by shuffles down from half of kLanes.
template <std::size_t kLanes>
std::array<Complex64, kBlockThreads / kWaveLanes> sums_by_wave(Terms terms) {
  std::array<Complex64, kBlockThreads> own{};
  for (std::size_t n = 0; n < terms.size(); ++n)
    own[n % kBlockThreads] = own[n % kBlockThreads] + terms[n];
  std::array<Complex64, kBlockThreads / kWaveLanes> sums{};
  for (std::size_t wave = 0; wave < sums.size(); ++wave) {
    Complex64* lanes = &own[wave * kWaveLanes];
    for (std::size_t step = kLanes / 2; step > 0; step /= 2) {
      for (std::size_t lane = 0; lane < step; ++lane)
        lanes[lane] = lanes[lane] + lanes[lane + step];
    }
    sums[wave] = lanes[0];
  }
  return sums;
}

template <std::size_t kLanes>
Complex64 sum_by_block(Terms terms) {
  Complex64 sum{};
  for (const Complex64 share : sums_by_wave<kLanes>(terms)) sum = sum + share;
  return sum;
}

struct DirectSumPlan {
  using Problem = bb_direct_sum;
  using Element = Complex64;
  static constexpr const char* kKernel = "direct_sum";

  explicit DirectSumPlan(const bb_direct_sum& given)
      : problem(given),
        species(given.species, given.species + given.species_count),
        atoms(given.atoms, given.atoms + given.atom_count),
        symmetry(given.symmetry, given.symmetry + given.symmetry_count) {
    problem.species = species.data();
    problem.atoms = atoms.data();
    problem.symmetry = symmetry.data();
  }

  [[nodiscard]] std::uint64_t output_count() const { return problem.index_count; }

  void run(Context& context, Complex64* factors) const {
    DirectSumInputs inputs(context);
    inputs.load(problem, 0);
    const DirectSumScene scene = inputs.plan_baseline();
    for (std::uint64_t block = 0; block < problem.index_count; ++block) {
      const Vec3 index = index_at(problem, block);
      factors[block] = lattice(problem, index) * sum(terms_at(scene, index));
    }
  }

  [[nodiscard]] std::vector<Complex64> terms_at(const DirectSumScene& scene, Vec3 index) const {
    const double s_squared = s_squared_of(problem, index);
    std::vector<Complex64> terms;
    terms.reserve(atoms.size() * scene.placement_count);
    for (const bb_atom& atom : atoms) {
      const bb_species& kind = species[atom.species];
      const Complex64 form = form_factor(kind, s_squared);
      for (std::size_t n = 0; n < scene.placement_count; ++n) {
        const Term term{problem, atom,     scene.placements[n], symmetry[n % symmetry.size()],
                        index,   s_squared};
        terms.push_back(atom.occupancy * damp(form, damping(term), kind) * phase(term));
      }
    }
    return terms;
  }

  bb_direct_sum problem;  // it points into the next three
  std::vector<bb_species> species;
  std::vector<bb_atom> atoms;
  std::vector<bb_operator> symmetry;
  decltype(&damping_of) damping = damping_of;
  decltype(&damped) damp = damped;
  decltype(&phase_of) phase = phase_of;
  decltype(&sum_over_cells) lattice = sum_over_cells;
  Complex64 (*sum)(Terms) = sum_by_block<kWaveLanes>;
};

// The symmetry still turns U.
double damping_without_copies(const Term& term) {
  const Mat3 cell = as_mat3(term.problem.fractionalise_per_A);
  const Mat3 turn = as_mat3(term.symmetry.matrix);
  return term.damping_in({turn.x * cell, turn.y * cell, turn.z * cell});
}

Complex64 with_undamped_anomalous(Complex64 form, double damping, const bb_species& species) {
  const Complex64 anomalous{species.f_prime, species.f_double_prime};
  return damping * form + (1 - damping) * anomalous;
}

void round_coefficients(DirectSumPlan& plan) {
  for (bb_species& species : plan.species) {
    for (double& a : species.a) a = in_fp32(a);
    for (double& b_A2 : species.b_A2) b_A2 = in_fp32(b_A2);
  }
}

// An atom within 0.5 A of its own mates counts once, as in cctbx.
void merge_special_positions(DirectSumPlan& plan) {
  const Mat3 cell = as_mat3(plan.problem.fractionalise_per_A);
  const double volume = 1 / dot(cell.x, cross(cell.y, cell.z));
  const Mat3 axes_A{volume * cross(cell.y, cell.z), volume * cross(cell.z, cell.x),
                    volume * cross(cell.x, cell.y)};
  for (bb_atom& atom : plan.atoms) {
    const Vec3 x = cell * as_vec3(atom.position_A);
    const auto is_on_site = [&](const bb_operator& mate) {
      const Vec3 apart = as_mat3(mate.matrix) * x + as_vec3(mate.shift) - x;
      const Vec3 cells{std::rint(apart.x), std::rint(apart.y), std::rint(apart.z)};
      return length((apart - cells) * axes_A) < 0.5;
    };
    atom.occupancy /=
        static_cast<double>(std::count_if(plan.symmetry.begin(), plan.symmetry.end(), is_on_site));
  }
}

Complex64 phase_within_cell(const Term& term) {
  const Vec3 x = term.placement(term.atom);
  return phasor(dot(term.index, x - Vec3{std::floor(x.x), std::floor(x.y), std::floor(x.z)}));
}

// Operators that differ by a centring translation alone all become the first of them.
void make_centring_a_factor(DirectSumPlan& plan) {
  for (bb_operator& mate : plan.symmetry) {
    mate = *std::find_if(plan.symmetry.begin(), plan.symmetry.end(), [&](const bb_operator& other) {
      return std::equal(mate.matrix, mate.matrix + 3, other.matrix,
                        [](const double* a, const double* b) { return std::equal(a, a + 3, b); });
    });
  }
}

// L, with row(h, N) for each axis of the block.
template <class Row>
Complex64 sum_over_rows(bb_direct_sum problem, Vec3 index, const Row& row) {
  const Complex64 block = row(index.x, problem.block[0]) * row(index.y, problem.block[1]) *
                          row(index.z, problem.block[2]);
  std::fill_n(problem.block, 3, 1);
  return lattice_sum(problem, index) * block;
}

Complex64 sum_with_unreduced_block(const bb_direct_sum& problem, Vec3 index) {
  return sum_over_rows(problem, index, [](double h, double cells) {
    if (h == 0) return Complex64{cells, 0};
    return std::sin(kPi * cells * h) / std::sin(kPi * h) * phasor((cells - 1) * h / 2);
  });
}

Complex64 sum_with_centred_block(const bb_direct_sum& problem, Vec3 index) {
  return sum_over_rows(problem, index, [](double h, double cells) {
    return row_of_cells(h, cells) * phasor((1 - cells) * h / 2);
  });
}

Complex64 phase_by_fast_math(const Term& term) {
  const auto angle_rad = static_cast<float>(2 * kPi * term.turns());
  return {std::cos(angle_rad), std::sin(angle_rad)};
}

Complex64 sum_in_fp32(Terms terms) {
  Complex64 sum{};
  for (const Complex64 term : terms) sum = {in_fp32(sum.re + term.re), in_fp32(sum.im + term.im)};
  return sum;
}

// The last two waves read the total at the same time.
Complex64 sum_without_atomics(Terms terms) {
  const auto shares = sums_by_wave<kWaveLanes>(terms);
  const Complex64 read_by_both = shares[0] + shares[1];
  return read_by_both + shares[3];
}

constexpr Injection<DirectSumPlan> kDirectSumFaults[] = {
    // Faults of the formula.
    {{"phase-sign", "sum-triclinic", "The phase has the opposite sign"},
     [](DirectSumPlan& plan) {
       plan.phase = [](const Term& term) { return phasor(-term.turns()); };
     }},
    {{"u-not-turned", "sum-cubic", "D takes H, not H R"},
     [](DirectSumPlan& plan) {
       plan.damping = [](const Term& term) {
         return term.damping_in(as_mat3(term.problem.fractionalise_per_A));
       };
     }},
    {{"u-not-turned-by-ncs", "sum-anomalous-copies", "An NCS copy moves an atom, but not its U"},
     [](DirectSumPlan& plan) { plan.damping = damping_without_copies; }},
    {{"b-for-u", "sum-triclinic", "Anisotropic atoms take their B"},
     [](DirectSumPlan& plan) {
       for (bb_atom& atom : plan.atoms) atom.anisotropic = 0;
     }},
    {{"b-on-top-of-u", "sum-triclinic", "U adds to B instead of replacing it"},
     [](DirectSumPlan& plan) {
       plan.damping = [](const Term& term) {
         const double b_A2 = term.atom.anisotropic == 0 ? 0 : term.atom.b_A2;
         return damping_of(term) * std::exp(-b_A2 * term.s_squared);
       };
     }},
    {{"u-in-voigt-order", "sum-triclinic", "U is read as 11 22 33 23 13 12"},
     [](DirectSumPlan& plan) {
       for (bb_atom& atom : plan.atoms) std::swap(atom.u_A2[3], atom.u_A2[5]);
     }},
    {{"occupancy-ignored", "sum-triclinic", "Every atom is fully occupied"},
     [](DirectSumPlan& plan) {
       for (bb_atom& atom : plan.atoms) atom.occupancy = 1;
     }},
    {{"hydrogens-dropped", "sum-urea", "Hydrogens are left out"},
     [](DirectSumPlan& plan) {
       for (bb_atom& atom : plan.atoms) {
         if (plan.species[atom.species].atomic_number == 1) atom.occupancy = 0;
       }
     }},
    {{"friedel-assumed", "sum-anomalous-copies", "f'' is left out"},
     [](DirectSumPlan& plan) {
       for (bb_species& species : plan.species) species.f_double_prime = 0;
     }},
    {{"anomalous-undamped", "sum-anomalous-copies", "D does not apply to f' and f''"},
     [](DirectSumPlan& plan) { plan.damp = with_undamped_anomalous; }},
    {{"ncs-ignored", "sum-anomalous-copies", "Only the first NCS copy is summed"},
     [](DirectSumPlan& plan) { plan.problem.copy_count = 1; }},
    {{"special-positions-merged", "sum-cubic", "An atom close to its own mates counts once"},
     merge_special_positions},
    {{"atoms-wrapped", "sum-one-atom", "Each mate is wrapped into the cell"},
     [](DirectSumPlan& plan) { plan.phase = phase_within_cell; }},
    {{"centring-as-factor", "sum-centred-block", "Centring is a constant factor"},
     make_centring_a_factor},
    {{"block-unreduced", "sum-centred-block", "The block's closed form takes h, not h - round(h)"},
     [](DirectSumPlan& plan) { plan.lattice = sum_with_unreduced_block; }},
    {{"block-centred", "sum-centred-block", "The block is centred on the origin"},
     [](DirectSumPlan& plan) { plan.lattice = sum_with_centred_block; }},

    // Faults of precision, and of any port to a GPU.
    {{"fp32-coefficients", "sum-triclinic", "The form factors' coefficients are stored in fp32"},
     round_coefficients},
    {{"fp32-block-indices", "sum-centred-block", "H is rounded to fp32 for the sum over cells",
      Precision::mixed},
     [](DirectSumPlan& plan) {
       plan.lattice = [](const bb_direct_sum& problem, Vec3 index) {
         return lattice_sum(problem, {in_fp32(index.x), in_fp32(index.y), in_fp32(index.z)});
       };
     }},
    {{"fast-math-phases", "sum-far-atoms", "Phases are rounded to fp32 before they are reduced",
      Precision::mixed},
     [](DirectSumPlan& plan) { plan.phase = phase_by_fast_math; }},
    {{"sine-table", "sum-triclinic", "Sines and cosines come from a table of 4,096",
      Precision::mixed},
     [](DirectSumPlan& plan) {
       plan.phase = [](const Term& term) { return phasor(std::rint(4096 * term.turns()) / 4096); };
     }},
    {{"fp32-accumulator", "sum-one-index", "One thread keeps the running sum, in fp32",
      Precision::mixed},
     [](DirectSumPlan& plan) { plan.sum = sum_in_fp32; }},
    {{"warp-of-32", "sum-triclinic", "The shuffles assume 32 lanes, of a wave that has 64"},
     [](DirectSumPlan& plan) { plan.sum = sum_by_block<32>; }},
    {{"lost-share", "sum-triclinic", "Waves add to the total without atomics, and one is lost"},
     [](DirectSumPlan& plan) { plan.sum = sum_without_atomics; }},
    {{"last-atom-skipped", "sum-one-index", "The loop over atoms stops one short",
      Precision::mixed},
     [](DirectSumPlan& plan) {
       if (!plan.atoms.empty()) plan.atoms.back().occupancy = 0;
     }},
};

}  // namespace

void direct_sum_faults(Catalogue& catalogue) {
  catalogue.add<DirectSumPlan, kDirectSumFaults>({.small = "sum-cubic",
                                                  .past_65536 = "sum-past-65536",
                                                  .past_a_million = "sum-million",
                                                  .timed = "sum-past-65536"});
}

}  // namespace braggbench::ports::faults
