#include "experiment/structure/atomic_model.hpp"
#include "kernels/direct_sum/parts.hpp"

namespace braggbench {
namespace {

static_assert(BB_PART_ATOMS == kFirstPart && BB_PART_INDICES == kSecondPart);

void shrink_fractions(std::vector<FractionalIndex>& triples, const Variation& variation) {
  const double scale = variation.factor(Draw::fractions, kGeometryChange);
  for (FractionalIndex& triple : triples) {
    for (double& value : triple) value *= value == std::rint(value) ? 1 : scale;
  }
}

// The sibling's origin t, in the case's fractional axes. Quarters keep every sum exact.
Vector3d new_origin(const Structure& structure, const Variation& variation) {
  if (structure.symmetry.size() == 1) return Vector3d::Zero();
  const std::uint64_t quarters = variation.bits(Draw::origin);
  return Vector3d(1 + quarters % 3, 1 + quarters / 3 % 3, 1 + quarters / 9 % 3) / 4;
}

// An atom's number follows its species to the next place in their list.
void vary_atoms(Structure& structure, const Variation& variation, const Vector3d& origin_A) {
  for (bb_atom& atom : structure.atoms) {
    variation.shrink_each(atom.position_A, kSlightChange);
    Eigen::Map<Vector3d>(atom.position_A) -= origin_A;
    variation.shrink(atom.occupancy, kFreeChange);
    variation.shrink(atom.b_A2, kSlightChange);
    for (double& entry : atom.u_A2) entry *= variation.factor(Draw::displacements, kSlightChange);
    atom.species = (atom.species + 1) % structure.species.size();
  }
}

// About the origin t, an operator's shift is T + R t - t.
void move_origin(std::vector<bb_operator>& operators, const Vector3d& origin) {
  for (bb_operator& operation : operators) {
    for (int row = 0; row < 3; ++row)
      operation.shift[row] += Vector3d(operation.matrix[row]).dot(origin) - origin[row];
  }
}

}  // namespace

void vary_sum(DirectSum& sum, const Variation& variation) {
  Structure& structure = sum.structure;
  // All move with the origin. Otherwise the mates would spread out, and need a larger grid.
  const Vector3d origin = new_origin(structure, variation);
  const Vector3d origin_A = fractionalising_matrix(structure).inverse() * origin;
  if (variation.varies(kFirstPart)) vary_atoms(structure, variation, origin_A);
  if (variation.varies(kSecondPart)) {
    shrink_fractions(sum.indices, variation);
    variation.roll(sum.indices);
  }
  if (!variation.varies(kUnnamedParts)) return;
  for (double& entry : structure.fractionalise_per_A)
    entry *= variation.factor(Draw::cell, kSlightChange);
  // Each species stays true to its element, which a port may look up by its number.
  std::rotate(structure.species.begin(), structure.species.end() - 1, structure.species.end());
  for (bb_species& species : structure.species) {
    variation.shrink(species.f_prime, kFreeChange);
    variation.shrink(species.f_double_prime, kFreeChange);
  }
  for (bb_operator& copy : structure.copies) variation.shrink_each(copy.shift, kSlightChange);
  move_origin(structure.copies, origin_A);
  move_origin(structure.symmetry, origin);
  shrink_fractions(sum.cell_shifts, variation);
  if (sum.cell_shifts.size() == 1) return;
  for (FractionalShift& shift : sum.cell_shifts)
    shift.at(variation.bits(Draw::cell_shifts) % 3) += 1;
}

}  // namespace braggbench
