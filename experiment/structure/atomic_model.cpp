#include "experiment/structure/atomic_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiment/structure/space_group.hpp"
#include "support/limits.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

// The draws of one atom or copy.
class Draws {
 public:
  Draws(std::uint64_t seed, std::uint32_t number, std::uint32_t kind)
      : seed_(seed), counter_{number, kind, 0, 0} {}

  double next() {
    ++counter_[2];
    return seeded_uniform(seed_, counter_);
  }
  Vector3d vector() { return {next(), next(), next()}; }
  Matrix3d rotation() { return turn_xyz(2 * std::numbers::pi * vector()); }

 private:
  std::uint64_t seed_;
  std::array<std::uint32_t, 4> counter_;
};

std::uint32_t protein_element(double draw) {
  if (draw < 0.64) return 6;
  if (draw < 0.80) return 7;
  if (draw < 0.98) return 8;
  return draw < 0.995 ? 16 : 26;
}

}  // namespace

std::uint32_t AtomicModel::species_for(std::uint32_t atomic_number, std::int32_t charge) {
  std::vector<bb_species>& species = structure.species;
  const auto found = std::find_if(species.begin(), species.end(), [&](const bb_species& known) {
    return known.atomic_number == atomic_number && known.charge == charge;
  });
  const auto number = static_cast<std::uint32_t>(found - species.begin());
  if (found == species.end()) species.push_back({{}, {}, 0, 0, 0, atomic_number, charge});
  return number;
}

AtomicModel generate_model(const GeneratedModel& recipe, InputContext& context) {
  StatedSymmetry symmetry{recipe.space_group};
  symmetry.origin_choice = '2';  // for random atoms either would do
  AtomicModel model = empty_model(recipe.cell, symmetry, "the generated model", context);
  limits::require(1.0 * recipe.atom_count * recipe.copy_count *
                      static_cast<double>(model.structure.symmetry.size()),
                  limits::kAtomsInCell, "atoms in the cell, with all copies");
  const Matrix3d to_cartesian = fractionalising_matrix(model.structure).inverse();
  model.structure.atoms.reserve(recipe.atom_count);
  for (std::uint32_t number = 0; number < recipe.atom_count; ++number) {
    Draws draws(recipe.seed, number, 0);
    bb_atom atom{};
    store(to_cartesian * draws.vector(), atom.position_A);
    atom.species = model.species_for(protein_element(draws.next()), 0);
    atom.occupancy = std::min(0.2 + 4 * draws.next(), 1.0);
    atom.b_A2 = 10 + 70 * draws.next();
    if (draws.next() < recipe.anisotropic_fraction) {
      const Matrix3d axes = draws.rotation();
      const Matrix3d u_A2 =
          axes * (0.05 + 0.6 * draws.vector().array()).matrix().asDiagonal() * axes.transpose();
      set_displacement_tensor(u_A2, atom);
    }
    model.structure.atoms.push_back(atom);
  }
  for (std::uint32_t number = 1; number < recipe.copy_count; ++number) {
    Draws draws(recipe.seed, number, 1);
    bb_operator& copy = model.structure.copies.emplace_back();
    store_rows(draws.rotation(), copy.matrix);
    store(to_cartesian * draws.vector(), copy.shift);
  }
  return model;
}

void set_displacement_tensor(const Matrix3d& u_A2, bb_atom& atom) {
  const std::array parts_A2{u_A2(0, 0), u_A2(1, 1), u_A2(2, 2), u_A2(0, 1), u_A2(0, 2), u_A2(1, 2)};
  std::copy(parts_A2.begin(), parts_A2.end(), atom.u_A2);
  atom.anisotropic = 1;
}

void pack_symmetry_copies(Structure& structure) {
  Vector3d own_A = Vector3d::Zero();
  for (const bb_atom& atom : structure.atoms) own_A += Vector3d(atom.position_A);
  own_A /= static_cast<double>(structure.atoms.size());
  Vector3d all_A = Vector3d::Zero();
  for (const bb_operator& copy : structure.copies)
    all_A += matrix_of(copy) * own_A + Vector3d(copy.shift);
  const Vector3d centroid =
      fractionalising_matrix(structure) * all_A / static_cast<double>(structure.copies.size());
  for (bb_operator& operation : structure.symmetry) {
    const Vector3d shift(operation.shift);
    store(shift - Vector3d((matrix_of(operation) * centroid + shift).array().floor()),
          operation.shift);
  }
}

}  // namespace braggbench
