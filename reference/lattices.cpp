#include "reference/lattices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace braggbench::reference {
namespace {

// The vectors of a reduced basis's lattice that are about so long.
std::vector<Eigen::RowVector3d> vectors_near(const Basis& basis_A, double length_A, double share) {
  // A long axis may gain several of a far shorter one and hardly change its length.
  constexpr double kMostMultiple = 8;
  const Eigen::Array3i most =
      (2 + share * length_A / basis_A.rowwise().norm().array()).min(kMostMultiple).cast<int>();
  std::vector<Eigen::RowVector3d> vectors_A;
  for (int u = -most[0]; u <= most[0]; ++u) {
    for (int v = -most[1]; v <= most[1]; ++v) {
      for (int w = -most[2]; w <= most[2]; ++w) {
        const Eigen::RowVector3d vector_A = Eigen::RowVector3d(u, v, w) * basis_A;
        if (std::abs(vector_A.norm() / length_A - 1) <= share) vectors_A.push_back(vector_A);
      }
    }
  }
  return vectors_A;
}

}  // namespace

Basis reduced(Basis basis_A) {
  constexpr int kMostRounds = 200;
  bool has_changed = true;
  for (int round = 0; has_changed && round < kMostRounds; ++round) {
    has_changed = false;
    for (int axis = 0; axis < 3; ++axis) {
      const Eigen::RowVector3d p = basis_A.row((axis + 1) % 3);
      const Eigen::RowVector3d q = basis_A.row((axis + 2) % 3);
      for (const Eigen::RowVector3d& step : std::array<Eigen::RowVector3d, 4>{p, q, p + q, p - q}) {
        const Eigen::RowVector3d own = basis_A.row(axis);
        const Eigen::RowVector3d shorter =
            own - std::rint(own.dot(step) / step.squaredNorm()) * step;
        if (!(shorter.norm() < (1 - 1e-9) * own.norm())) continue;
        basis_A.row(axis) = shorter;
        has_changed = true;
      }
    }
  }
  return basis_A;
}

double strain_of(const Basis& basis_A, const Basis& cell_A) {
  const Eigen::Matrix3d deformation = cell_A.inverse() * basis_A;
  return (deformation * deformation.transpose() - Eigen::Matrix3d::Identity()).norm() / 2;
}

std::optional<Basis> matched(const Basis& lattice_A, const Basis& cell_A, double most_strain) {
  const double volume_A3 = std::abs(lattice_A.determinant());
  if (!(std::abs(volume_A3 / std::abs(cell_A.determinant()) - 1) < 2.5 * most_strain)) return {};
  const Basis short_A = reduced(lattice_A);
  const auto like_axis = [&](int axis) {
    return vectors_near(short_A, cell_A.row(axis).norm(), 1.1 * most_strain);
  };
  const std::array candidates{like_axis(0), like_axis(1), like_axis(2)};
  std::optional<Basis> best;
  for (const Eigen::RowVector3d& a : candidates[0]) {
    for (const Eigen::RowVector3d& b : candidates[1]) {
      for (const Eigen::RowVector3d& c : candidates[2]) {
        const Basis basis_A = (Basis() << a, b, c).finished();
        // Of a basis and its opposite, this keeps the one that has the cell's hand.
        if (std::rint(basis_A.determinant() / std::copysign(volume_A3, cell_A.determinant())) != 1)
          continue;
        const double strain = strain_of(basis_A, cell_A);
        if (strain > most_strain) continue;
        most_strain = strain;
        best = basis_A;
      }
    }
  }
  return best;
}

double chance_of_indexing(const Basis& basis_A, double tolerance_per_A) {
  return 4 * std::numbers::pi / 3 * std::pow(tolerance_per_A, 3) * std::abs(basis_A.determinant());
}

// k ln(k / np) + (n - k) ln((n - k) / (n - np))
double evidence(std::size_t indexed, std::size_t spots, double chance) {
  const auto k = static_cast<double>(indexed);
  const auto n = static_cast<double>(spots);
  if (k <= n * chance) return 0;
  return k * std::log(k / (n * chance)) +
         (k < n ? (n - k) * std::log((n - k) / (n - n * chance)) : 0);
}

bool Lattice::is_within(const Eigen::Vector3d& spot_per_A, double reach_per_A) const {
  const Eigen::Vector3d node = node_per_A(spot_per_A);
  return (spot_per_A - node).squaredNorm() <= reach_per_A * reach_per_A && !node.isZero(0);
}

Spots Lattice::spots_within(const Spots& spots_per_A, double reach_per_A) const {
  Spots near = spots_per_A;
  std::erase_if(near, [&](const Eigen::Vector3d& spot) { return !is_within(spot, reach_per_A); });
  return near;
}

// The nodes q move to (1 + D) q, where D sum(q q^T) = sum((r - q) q^T).
Lattice Lattice::fitted_to(const Spots& spots_per_A) const {
  Eigen::Matrix3d squares = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
  for (const Eigen::Vector3d& spot : spots_per_A) {
    const Eigen::Vector3d node = node_per_A(spot);
    squares += node * node.transpose();
    products += (spot - node) * node.transpose();
  }
  if (squares.isZero(0)) return *this;
  squares.diagonal().array() += 1e-6 * squares.trace();
  const Eigen::Matrix3d change = products * squares.inverse();
  return Lattice(basis_A_ * (Eigen::Matrix3d::Identity() + change).inverse());
}

Spots spots_left(Spots spots_per_A, std::span<const Lattice> lattices, double tolerance_per_A) {
  for (const Lattice& lattice : lattices) {
    std::erase_if(spots_per_A, [&](const Eigen::Vector3d& spot) {
      return lattice.is_within(spot, 2 * tolerance_per_A);
    });
  }
  return spots_per_A;
}

}  // namespace braggbench::reference
