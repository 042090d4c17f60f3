// The problem of indexing.h, as a value that owns its arrays.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "model/indexing.h"
#include "model/problem.hpp"

namespace braggbench {

// a, b and c, each as x, y and z.
using CellAxes = std::array<std::array<double, 3>, 3>;

struct Indexing {
  using CStruct = bb_indexing;
  static constexpr std::string_view kKernel = "indexing";

  std::vector<std::array<double, 3>> spots_per_A;
  std::vector<std::uint32_t> spot_counts;
  CellAxes cell_A{};
  double tolerance_per_A = 0;
  std::uint32_t max_lattices = 1;
  double most_strain = 0.05;

  [[nodiscard]] View<bb_indexing> view() const {
    View<bb_indexing> view;
    view.spots_per_A = reinterpret_cast<const double*>(spots_per_A.data());
    view.spot_counts = spot_counts.data();
    view.frame_count = count_of(spot_counts);
    view.max_lattices = max_lattices;
    std::memcpy(view.cell_A, cell_A.data(), sizeof cell_A);
    view.tolerance_per_A = tolerance_per_A;
    view.most_strain = most_strain;
    return view;
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::float64, std::uint64_t{9} * max_lattices * spot_counts.size()}};
  }
  [[nodiscard]] NominalWork work() const {
    return {static_cast<double>(spot_counts.size()), "frames"};
  }
};

}  // namespace braggbench
