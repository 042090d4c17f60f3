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

// An atom's number follows its species to the next place in their list.
void vary_atoms(Structure& structure, const Variation& variation) {
  for (bb_atom& atom : structure.atoms) {
    variation.shrink_each(atom.position_A, kSlightChange);
    variation.shrink(atom.occupancy, kFreeChange);
    variation.shrink(atom.b_A2, kSlightChange);
    for (double& entry : atom.u_A2) entry *= variation.factor(Draw::displacements, kSlightChange);
    atom.species = (atom.species + 1) % structure.species.size();
  }
}

// About the origin t, an operator's shift is T + R t - t. Quarters keep every sum exact.
void move_origin(std::vector<bb_operator>& symmetry, const Variation& variation) {
  const std::uint64_t quarters = variation.bits(Draw::origin);
  const Vector3d origin =
      Vector3d(1 + quarters % 3, 1 + quarters / 3 % 3, 1 + quarters / 9 % 3) / 4;
  for (bb_operator& operation : symmetry) {
    for (int row = 0; row < 3; ++row)
      operation.shift[row] += Vector3d(operation.matrix[row]).dot(origin) - origin[row];
  }
}

}  // namespace

void vary_sum(DirectSum& sum, const Variation& variation) {
  Structure& structure = sum.structure;
  if (variation.varies(kFirstPart)) vary_atoms(structure, variation);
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
  move_origin(structure.symmetry, variation);
  shrink_fractions(sum.cell_shifts, variation);
  if (sum.cell_shifts.size() == 1) return;
  for (FractionalShift& shift : sum.cell_shifts)
    shift.at(variation.bits(Draw::cell_shifts) % 3) += 1;
}

}  // namespace braggbench
