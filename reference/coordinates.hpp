// Points of direct and of reciprocal space, each in the axes of the cell or in Cartesian ones. A
// phase can be formed only from a pair that belongs together.
#pragma once

#include <Eigen/Core>

namespace braggbench::reference {

// (h, k, l), in units of a*, b* and c*. They need not be whole.
struct Indices {
  Eigen::RowVector3d hkl;
};

// In units of a, b and c.
struct FractionalPosition {
  Eigen::Vector3d xyz;
};

// Its length is 1 / d = 2 sin(theta) / lambda.
struct ScatteringVector {
  Eigen::RowVector3d per_A;
};

struct Position {
  Eigen::Vector3d xyz_A;
};

inline double phase_turns(const Indices& h, const FractionalPosition& x) {
  return h.hkl.dot(x.xyz);
}
inline double phase_turns(const ScatteringVector& g, const Position& r) {
  return g.per_A.dot(r.xyz_A);
}

}  // namespace braggbench::reference
