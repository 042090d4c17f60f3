// Owners of the arrays behind direct_sum.h.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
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
  Structure structure;
  std::vector<FractionalIndex> indices;
  std::vector<FractionalShift> cell_shifts{{0, 0, 0}};
  std::array<std::uint32_t, 3> block{1, 1, 1};
};

class DirectSumProblem final : public Problem {
 public:
  explicit DirectSumProblem(DirectSum sum) : owned_(std::move(sum)) {
    const Structure& structure = owned_.structure;
    const auto count = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
    view_.struct_size = sizeof view_;
    for (std::size_t n = 0; n < 9; ++n)
      view_.fractionalise_per_A[n / 3][n % 3] = structure.fractionalise_per_A[n];
    view_.species = structure.species.data();
    view_.atoms = structure.atoms.data();
    view_.copies = structure.copies.data();
    view_.symmetry = structure.symmetry.data();
    view_.indices = reinterpret_cast<const double*>(owned_.indices.data());
    view_.cell_shifts = reinterpret_cast<const double*>(owned_.cell_shifts.data());
    view_.index_count = owned_.indices.size();
    view_.species_count = count(structure.species);
    view_.atom_count = count(structure.atoms);
    view_.copy_count = count(structure.copies);
    view_.symmetry_count = count(structure.symmetry);
    view_.cell_shift_count = count(owned_.cell_shifts);
    std::copy(owned_.block.begin(), owned_.block.end(), view_.block);
  }

  [[nodiscard]] const DirectSum& sum() const { return owned_; }
  [[nodiscard]] const bb_direct_sum& view() const { return view_; }

  [[nodiscard]] std::string kernel() const override { return "direct_sum"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    return {{ElementType::float64, 2 * view_.index_count}};
  }
  // The terms of one cell: the sum over cells is a factor.
  [[nodiscard]] NominalWork work() const override {
    return {static_cast<double>(view_.index_count) * view_.atom_count * view_.copy_count *
                view_.symmetry_count,
            "terms"};
  }

 private:
  DirectSum owned_;
  bb_direct_sum view_{};
};

}  // namespace braggbench
