// Where the copies and the symmetry put an atom.
#pragma once

#include <algorithm>
#include <vector>

#include "ports/common/algorithms/direct_sum/baseline.hpp"

namespace braggbench::ports {

// x = R A (M r + v) + T
inline std::vector<Placement> placements_of(const bb_direct_sum& problem,
                                            const bb_operator* operators,
                                            std::size_t operator_count) {
  std::vector<Placement> placements;
  std::for_each_n(problem.copies, problem.copy_count, [&](const bb_operator& copy) {
    std::for_each_n(operators, operator_count, [&](const bb_operator& symmetry) {
      const Mat3 turned = as_mat3(symmetry.matrix) * as_mat3(problem.fractionalise_per_A);
      placements.push_back(
          {turned * as_mat3(copy.matrix), turned * as_vec3(copy.shift) + as_vec3(symmetry.shift)});
    });
  });
  return placements;
}

}  // namespace braggbench::ports
