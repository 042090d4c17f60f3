// Vectors and rotations, for building problems.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <Eigen/Geometry>

#include "support/input_error.hpp"

namespace braggbench {

using Eigen::Matrix3d;
using Eigen::Vector3d;

inline Vector3d to_vector(const std::array<double, 3>& xyz) { return Vector3d(xyz.data()); }

inline void store(const Vector3d& vector, double* xyz) { std::copy_n(vector.data(), 3, xyz); }

inline void store_rows(const Matrix3d& matrix, double (&rows)[3][3]) {
  for (int row = 0; row < 3; ++row) store(matrix.row(row), rows[row]);
}

inline Vector3d unit(const Vector3d& vector, std::string_view name) {
  if (!(vector.norm() > 0)) reject("{} has no direction: its length is 0", name);
  return vector / vector.norm();
}

// R(u, t) v = v cos t + (u x v) sin t + u (u.v) (1 - cos t), also where u is not a unit vector.
inline Matrix3d turn_about(const Vector3d& u, double angle_rad) {
  Matrix3d cross;
  cross << 0, -u.z(), u.y(), u.z(), 0, -u.x(), -u.y(), u.x(), 0;
  return std::cos(angle_rad) * Matrix3d::Identity() + std::sin(angle_rad) * cross +
         (1 - std::cos(angle_rad)) * u * u.transpose();
}

// E(x, y, z): about x, then y, then z.
inline Matrix3d turn_xyz(const Vector3d& angles_rad) {
  return turn_about(Vector3d::UnitZ(), angles_rad.z()) *
         turn_about(Vector3d::UnitY(), angles_rad.y()) *
         turn_about(Vector3d::UnitX(), angles_rad.x());
}

}  // namespace braggbench
