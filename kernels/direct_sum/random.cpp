#include <algorithm>

#include "experiment/structure/atomic_model.hpp"
#include "experiment/structure/space_group.hpp"
#include "kernels/direct_sum/parts.hpp"

namespace braggbench::random {
namespace {

constexpr std::uint32_t kMostTerms = 150000;
constexpr std::size_t kFewIndices = 8;

std::vector<bb_operator> draw_symmetry(Draws& draws) {
  return operators_of_group(static_cast<int>(draws.chance(0.2) ? 1 : draws.integer(1, 230)));
}

// Columns a, b, c, with the lengths and angles that the symmetry allows.
Matrix3d draw_edges_A(Draws& draws, const std::vector<bb_operator>& symmetry) {
  const double size_A = draws.magnitude(5, 400);
  Matrix3d free_A = (size_A * (Vector3d::Ones() + draws.vector(0.4))).asDiagonal();
  for (int axis = 0; axis < 3; ++axis) free_A.col(axis) += draws.vector(0.15 * size_A);
  Matrix3d metric_A2 = Matrix3d::Zero();
  for (const bb_operator& one : symmetry) {
    const Matrix3d turned_A = free_A * Matrix3d(&one.matrix[0][0]).transpose();
    metric_A2 += turned_A.transpose() * turned_A / static_cast<double>(symmetry.size());
  }
  return metric_A2.llt().matrixU();
}

bb_species draw_species(Draws& draws) {
  bb_species species{};
  for (double& electrons : species.a) electrons = draws.magnitude(0.05, 30);
  for (double& b_A2 : species.b_A2) b_A2 = draws.magnitude(0.005, 200);
  species.c = draws.between(-12, 14);  // nitrogen's cancels most of a Gaussian
  species.atomic_number = draws.integer(1, 98);
  if (draws.chance(0.4)) {
    species.f_prime = draws.within(10);
    species.f_double_prime = draws.between(0, 12);
  }
  return species;
}

bb_atom draw_atom(Draws& draws, const Matrix3d& edges_A, double anisotropic_chance) {
  bb_atom atom{};
  const Vector3d fractional = draws.vector(draws.one_of({1.0, 1.0, 5.0}));
  const bool is_special = draws.chance(0.1);
  store(edges_A * (is_special ? (4 * fractional.array()).round().matrix() / 4 : fractional),
        atom.position_A);
  atom.occupancy = draws.one_of({1.0, 1.0, 0.0, draws.between(0, 1)});
  atom.b_A2 = draws.chance(0.1) ? 0 : draws.magnitude(1, 200);
  if (!draws.chance(anisotropic_chance)) return atom;
  const Matrix3d axes = draws.rotation();
  const Vector3d principal_A2 = (draws.vector(2).array() - 1.5).exp();
  const Matrix3d u_A2 = axes * principal_A2.asDiagonal() * axes.transpose();
  set_displacement_tensor(u_A2, atom);
  return atom;
}

// Whole, half, nearly whole and general, since the sum over a block is 0 / 0 at whole ones.
FractionalIndex draw_index(Draws& draws, const Matrix3d& edges_A, double most_q_per_A) {
  if (draws.chance(0.02)) return {0, 0, 0};
  const Vector3d general = edges_A.transpose() * draws.vector(most_q_per_A);
  const double offset = draws.one_of({0.0, 0.0, 0.5, 1e-13, -1e-7, 1e-3});
  FractionalIndex index{};
  const bool is_general = draws.chance(0.4);
  for (int axis = 0; axis < 3; ++axis)
    index[axis] = is_general ? general[axis] : std::round(general[axis]) + offset;
  return index;
}

void draw_cells(Draws& draws, DirectSum& sum) {
  if (draws.chance(0.4)) {
    for (std::uint32_t& count : sum.block) count = draws.count(1000);
  }
  if (draws.chance(0.7)) return;
  sum.cell_shifts.resize(draws.count(40));
  for (FractionalShift& shift : sum.cell_shifts) store(draws.vector(20), shift.data());
}

}  // namespace

DirectSum draw_direct_sum(Draws& draws) {
  DirectSum sum;
  Structure& structure = sum.structure;
  structure.symmetry = draw_symmetry(draws);
  const Matrix3d edges_A = draw_edges_A(draws, structure.symmetry);
  Eigen::Map<Matrix3d>(structure.fractionalise_per_A.data()) = edges_A.inverse().transpose();
  for (std::uint32_t more = draws.one_of({0, 0, 0, 1, 4}); more > 0; --more) {
    bb_operator& copy = structure.copies.emplace_back();
    store_rows(draws.rotation(), copy.matrix);
    store(edges_A * draws.vector(1), copy.shift);
  }
  structure.species.resize(draws.count(12));
  for (bb_species& species : structure.species) species = draw_species(draws);

  const auto terms_left = static_cast<std::uint32_t>(
      kMostTerms / (structure.symmetry.size() * structure.copies.size()));
  const double anisotropic_chance = draws.one_of({0.0, 0.0, 0.3, 1.0});
  structure.atoms.resize(draws.count(std::min(terms_left, 5000U)));
  for (bb_atom& atom : structure.atoms) {
    atom = draw_atom(draws, edges_A, anisotropic_chance);
    atom.species = draws.integer(0, structure.species.size() - 1);
  }
  const double most_q_per_A = draws.magnitude(0.02, 1);
  sum.indices.resize(draws.count(std::min<std::size_t>(terms_left / structure.atoms.size(), 3000)));
  for (FractionalIndex& index : sum.indices) index = draw_index(draws, edges_A, most_q_per_A);
  draw_cells(draws, sum);
  // A few indices may all be absences or zeros of fringes, which only fp64 can tell from nothing.
  if (sum.indices.size() <= kFewIndices)
    store(edges_A.transpose() * draws.vector(most_q_per_A), sum.indices[0].data());
  return sum;
}

}  // namespace braggbench::random
