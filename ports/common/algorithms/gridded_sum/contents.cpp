#include "ports/common/algorithms/gridded_sum/contents.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ports/common/algorithms/direct_sum/placements.hpp"
#include "ports/common/arithmetic/elementary.hpp"

namespace braggbench::ports {
namespace {

// The Frobenius norm of m - diagonal I.
double norm_about(const Mat3& m, double diagonal) {
  const Mat3 rest{m.x - Vec3{diagonal, 0, 0}, m.y - Vec3{0, diagonal, 0},
                  m.z - Vec3{0, 0, diagonal}};
  return std::sqrt(dot(rest.x, rest.x) + dot(rest.y, rest.y) + dot(rest.z, rest.z));
}

// Bounds the relative change that a Cartesian matrix makes to a squared length.
double strain_of(const Mat3& m) { return norm_about(m * transposed(m), 1); }

double most_strain_of_placements(const bb_direct_sum& problem) {
  const Mat3 to_cartesian = inverse(as_mat3(problem.fractionalise_per_A));
  double most = 0;
  for (const Placement& one : placements_of(problem, problem.symmetry, problem.symmetry_count))
    most = std::max(most, strain_of(to_cartesian * one.matrix_per_A));
  return most;
}

struct Interval {
  double low;
  double high;
};

// No eigenvalue is further from their mean than sqrt(2 / 3) times the norm of the rest.
Interval b_range_A2(const bb_atom& atom, double strain) {
  if (atom.anisotropic == 0) return {atom.b_A2, atom.b_A2};
  const Mat3 u = displacement_tensor_A2(atom);
  const double mean = (u.x.x + u.y.y + u.z.z) / 3;
  const double spread = std::sqrt(2.0 / 3) * norm_about(u, mean);
  const double reach = spread + strain * (std::abs(mean) + spread);
  return {8 * kPi * kPi * (mean - reach), 8 * kPi * kPi * (mean + reach)};
}

struct SpeciesSummary {
  SpeciesSummary(const bb_species& species, double most_s_squared)
      : weight(std::abs(species.c + species.f_prime) + std::abs(species.f_double_prime)) {
    for (int n = 0; n < 4; ++n) {
      if (species.a[n] == 0) continue;
      weight += std::abs(species.a[n]);
      b_A2 = {std::min(b_A2.low, species.b_A2[n]), std::max(b_A2.high, species.b_A2[n])};
    }
    constexpr int kShells = 16;
    Interval real{form_factor(species, 0).re, form_factor(species, 0).re};
    for (int shell = 1; shell <= kShells; ++shell) {
      const double f = form_factor(species, most_s_squared * shell * shell / kShells / kShells).re;
      real = {std::min(real.low, f), std::max(real.high, f)};
    }
    least_modulus = std::hypot(std::max({real.low, -real.high, 0.0}), species.f_double_prime);
  }

  double weight;
  Interval b_A2{0, 0};
  double least_modulus;
};

}  // namespace

CellContents::CellContents(const bb_direct_sum& problem, double most_s_squared)
    : least_b_A2(std::numeric_limits<double>::infinity()), most_b_A2(-least_b_A2) {
  std::vector<SpeciesSummary> summaries;
  std::for_each_n(problem.species, problem.species_count, [&](const bb_species& species) {
    summaries.emplace_back(species, most_s_squared);
  });
  const double strain = most_strain_of_placements(problem);
  std::for_each_n(problem.atoms, problem.atom_count, [&](const bb_atom& atom) {
    if (atom.occupancy == 0) return;
    const SpeciesSummary& species = summaries[atom.species];
    const Interval own_A2 = b_range_A2(atom, strain);
    least_b_A2 = std::min(least_b_A2, own_A2.low + species.b_A2.low);
    most_b_A2 = std::max(most_b_A2, own_A2.high + species.b_A2.high);
    mean_widest_b_A2 += own_A2.high + species.b_A2.high;
    weight += std::abs(atom.occupancy) * species.weight;
    least_share += std::abs(atom.occupancy) * species.least_modulus *
                   power_of_two<float>(-kLog2E * own_A2.high * most_s_squared);
    anisotropic_share += atom.anisotropic != 0 ? 1 : 0;
    has_imaginary_part |= problem.species[atom.species].f_double_prime != 0;
  });
  mean_widest_b_A2 = std::max(mean_widest_b_A2 / problem.atom_count, least_b_A2);
  anisotropic_share /= problem.atom_count;
  least_share /= weight;
}

bool has_rigid_symmetry(const bb_direct_sum& problem, double tolerance) {
  const Mat3 fractionalise = as_mat3(problem.fractionalise_per_A);
  const auto is_rigid = [&](const bb_operator& symmetry) {
    for (const auto& row : symmetry.matrix) {
      if (std::any_of(row, row + 3, [](double x) { return x != std::rint(x); })) return false;
    }
    return strain_of(inverse(fractionalise) * as_mat3(symmetry.matrix) * fractionalise) <=
           tolerance;
  };
  return std::all_of(problem.symmetry, problem.symmetry + problem.symmetry_count, is_rigid);
}

}  // namespace braggbench::ports
