// gemmi holds the entries of a rotation as whole multiples of 1 / 24.
#pragma once

#include <gemmi/symmetry.hpp>

#include "support/geometry.hpp"

namespace braggbench {

inline Matrix3d matrix_of(const gemmi::Op::Rot& entries) {
  return Matrix3d::NullaryExpr([&](Eigen::Index row, Eigen::Index column) {
    return static_cast<double>(entries.at(row).at(column)) / gemmi::Op::DEN;
  });
}

}  // namespace braggbench
