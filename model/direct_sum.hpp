// The problem of direct_sum.h, as a value that owns its arrays.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "model/direct_sum.h"
#include "model/problem.hpp"

namespace braggbench {

using FractionalIndex = std::array<double, 3>;
using FractionalShift = std::array<double, 3>;

inline constexpr bb_operator kIdentity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}};

// The contents of one cell.
struct Structure {
  std::array<double, 9> fractionalise_per_A{};  // by rows
  std::vector<bb_species> species;
  std::vector<bb_atom> atoms;
  std::vector<bb_operator> copies{kIdentity};
  std::vector<bb_operator> symmetry{kIdentity};
};

struct DirectSum {
  using CStruct = bb_direct_sum;
  static constexpr std::string_view kKernel = "direct_sum";

  Structure structure;
  std::vector<FractionalIndex> indices;
  std::vector<FractionalShift> cell_shifts{{0, 0, 0}};
  std::array<std::uint32_t, 3> block{1, 1, 1};

  [[nodiscard]] bb_direct_sum view() const {
    bb_direct_sum view{};
    view.struct_size = sizeof view;
    for (std::size_t n = 0; n < 9; ++n)
      view.fractionalise_per_A[n / 3][n % 3] = structure.fractionalise_per_A[n];
    view.species = structure.species.data();
    view.atoms = structure.atoms.data();
    view.copies = structure.copies.data();
    view.symmetry = structure.symmetry.data();
    view.indices = reinterpret_cast<const double*>(indices.data());
    view.cell_shifts = reinterpret_cast<const double*>(cell_shifts.data());
    view.index_count = indices.size();
    view.species_count = count_of(structure.species);
    view.atom_count = count_of(structure.atoms);
    view.copy_count = count_of(structure.copies);
    view.symmetry_count = count_of(structure.symmetry);
    view.cell_shift_count = count_of(cell_shifts);
    std::copy(block.begin(), block.end(), view.block);
    return view;
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::float64, 2 * indices.size()}};
  }
  // The terms of one cell: the sum over cells is a factor.
  [[nodiscard]] NominalWork work() const {
    return {static_cast<double>(indices.size()) * count_of(structure.atoms) *
                count_of(structure.copies) * count_of(structure.symmetry),
            "terms"};
  }
};

}  // namespace braggbench
