#include <algorithm>
#include <cmath>

#include "kernels/direct_sum/parts.hpp"

namespace braggbench {
namespace {

// A feature that some items of a list have. clear(item) removes it, and says if it was there.
template <class ListIn, class Clear>
void add_item_feature(Simplifications<DirectSum>& ways, const char* name, const DirectSum& data,
                      ListIn list_in, Clear clear) {
  auto items = list_in(data);
  ways.feature(name, std::any_of(items.begin(), items.end(), clear), [=](DirectSum& to) {
    for (auto& item : list_in(to)) clear(item);
  });
}

}  // namespace

Simplifications<DirectSum> simplifications_of(const DirectSum& data) {
  const auto indices = [](auto& in) -> auto& { return in.indices; };
  const auto atoms = [](auto& in) -> auto& { return in.structure.atoms; };
  const auto species = [](auto& in) -> auto& { return in.structure.species; };
  Simplifications<DirectSum> ways;
  ways.list("indices", data, indices);
  ways.list("atoms", data, atoms);

  ways.feature("symmetry", data.structure.symmetry.size() > 1,
               [](DirectSum& to) { to.structure.symmetry = {kIdentity}; });
  ways.feature("non-crystallographic copies", data.structure.copies.size() > 1,
               [](DirectSum& to) { to.structure.copies = {kIdentity}; });
  const DirectSum one_cell;
  ways.feature("displaced cells", data.cell_shifts != one_cell.cell_shifts,
               [=](DirectSum& to) { to.cell_shifts = one_cell.cell_shifts; });
  ways.feature("a block of cells", data.block != one_cell.block,
               [=](DirectSum& to) { to.block = one_cell.block; });

  add_item_feature(ways, "anisotropic atoms", data, atoms,
                   [](bb_atom& atom) { return std::exchange(atom.anisotropic, 0) != 0; });
  add_item_feature(ways, "B factors", data, atoms,
                   [](bb_atom& atom) { return std::exchange(atom.b_A2, 0) != 0; });
  add_item_feature(ways, "occupancies", data, atoms,
                   [](bb_atom& atom) { return std::exchange(atom.occupancy, 1) != 1; });
  add_item_feature(ways, "f'", data, species,
                   [](bb_species& one) { return std::exchange(one.f_prime, 0) != 0; });
  add_item_feature(ways, "f''", data, species,
                   [](bb_species& one) { return std::exchange(one.f_double_prime, 0) != 0; });
  add_item_feature(ways, "fractional indices", data, indices, [](FractionalIndex& index) {
    const FractionalIndex whole{std::round(index[0]), std::round(index[1]), std::round(index[2])};
    return std::exchange(index, whole) != whole;
  });
  return ways;
}

}  // namespace braggbench
