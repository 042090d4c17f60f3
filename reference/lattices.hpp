// A lattice, and the spots that it indexes. docs/kernels.md gives the definitions.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <Eigen/Dense>

namespace braggbench::reference {

// The rows are the axes a, b and c, in angstrom.
using Basis = Eigen::Matrix3d;
// Scattering vectors, in 1 / angstrom.
using Spots = std::vector<Eigen::Vector3d>;

// A basis of the same lattice in which no axis gets shorter by adding or subtracting the others.
Basis reduced(Basis basis_A);

// |(F F^T - 1) / 2|, as the root of the sum of squares, where basis = cell F.
double strain_of(const Basis& basis_A, const Basis& cell_A);

// The basis of that lattice with the least strain against a reduced cell, if that is small enough.
std::optional<Basis> matched(const Basis& lattice_A, const Basis& cell_A, double most_strain);

// The share of all places that lie within the tolerance of a node.
double chance_of_indexing(const Basis& basis_A, double tolerance_per_A);

// -ln of Chernoff's bound on the probability that chance indexes so many of the spots.
double evidence(std::size_t indexed, std::size_t spots, double chance);

class Lattice {
 public:
  explicit Lattice(const Basis& basis_A)
      : basis_A_(basis_A), reciprocal_per_A_(basis_A.inverse()) {}

  [[nodiscard]] const Basis& basis_A() const { return basis_A_; }
  [[nodiscard]] Eigen::Vector3d index_of(const Eigen::Vector3d& spot_per_A) const {
    return (basis_A_ * spot_per_A).array().rint();
  }
  [[nodiscard]] Eigen::Vector3d node_per_A(const Eigen::Vector3d& spot_per_A) const {
    return reciprocal_per_A_ * index_of(spot_per_A);
  }
  // The node at the origin does not count.
  [[nodiscard]] bool is_within(const Eigen::Vector3d& spot_per_A, double reach_per_A) const;
  [[nodiscard]] Spots spots_within(const Spots& spots_per_A, double reach_per_A) const;

  // The lattice whose nodes are nearest to these spots, by least squares with their present
  // indices. A direction that the spots leave open stays as it is.
  [[nodiscard]] Lattice fitted_to(const Spots& spots_per_A) const;

 private:
  Basis basis_A_;
  Eigen::Matrix3d reciprocal_per_A_;  // the columns are a*, b* and c*
};

// Those that no lattice claims. A lattice claims all within twice the tolerance of its nodes.
Spots spots_left(Spots spots_per_A, std::span<const Lattice> lattices, double tolerance_per_A);

}  // namespace braggbench::reference
