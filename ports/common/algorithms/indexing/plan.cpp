#include "ports/common/algorithms/indexing/plan.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace braggbench::ports {
namespace {

// A true vector may be lost in the noise, but seldom three.
constexpr int kVectorsOfLattice = 3;
// The work grows with the square of the largest index that is searched.
constexpr double kMostSearchedIndex = 70;

bool is_equal(Vec3 a, Vec3 b) { return length(a - b) < 0.5; }

// The 26 with coefficients from -1 to 1, shortest first.
std::vector<Vec3> short_vectors(const Mat3& cell_A) {
  std::vector<Vec3> vectors;
  for (const double u : {0, 1, -1}) {
    for (const double v : {0, 1, -1}) {
      for (const double w : {0, 1, -1}) vectors.push_back({u, v, w});
    }
  }
  std::stable_sort(vectors.begin(), vectors.end(),
                   [&](Vec3 p, Vec3 q) { return length(p * cell_A) < length(q * cell_A); });
  vectors.erase(vectors.begin());
  return vectors;
}

// The whole matrices U for which U cell is the same cell, turned or mirrored.
std::vector<Mat3> symmetries_of(const Mat3& cell_A, const std::vector<Vec3>& vectors) {
  const auto keeps_product = [&](Vec3 p, int row, Vec3 q, int column) {
    return std::abs(dot(p * cell_A, q * cell_A) - dot(cell_A[row], cell_A[column])) <
           1e-4 * length(cell_A[row]) * length(cell_A[column]);
  };
  std::array<std::vector<Vec3>, 3> images;
  for (int row = 0; row < 3; ++row) {
    std::copy_if(vectors.begin(), vectors.end(), std::back_inserter(images[row]),
                 [&](Vec3 p) { return keeps_product(p, row, p, row); });
  }
  std::vector<Mat3> symmetries;
  for (const Vec3 a : images[0]) {
    for (const Vec3 b : images[1]) {
      if (!keeps_product(a, 0, b, 1)) continue;
      for (const Vec3 c : images[2]) {
        if (keeps_product(a, 0, c, 2) && keeps_product(b, 1, c, 2)) symmetries.push_back({a, b, c});
      }
    }
  }
  return symmetries;
}

SoughtVector describe(Vec3 vector, const Mat3& cell_A, const std::vector<Mat3>& symmetries) {
  int replaced = 0;
  for (int axis = 1; axis < 3; ++axis) {
    if (std::abs(vector[axis]) * length(cell_A[axis]) >
        std::abs(vector[replaced]) * length(cell_A[replaced])) {
      replaced = axis;
    }
  }
  const double length_A = length(vector * cell_A);
  const Vec3 z = 1 / length_A * (vector * cell_A);
  const Vec3 across = cross(z, cell_A[(replaced + 1) % 3]);
  const Vec3 y = 1 / length(across) * across;
  const Mat3 local_A = cell_A * transposed({cross(y, z), y, z});
  SoughtVector sought{
      length_A, local_A, {local_A[(replaced + 1) % 3], local_A[(replaced + 2) % 3]}, 0, 2};
  for (const Mat3& symmetry : symmetries) {
    if (!is_equal(vector * symmetry, vector)) continue;
    if (determinant(symmetry) > 0) {
      ++sought.fold;
    } else {
      sought.hands = 1;
    }
  }
  return sought;
}

}  // namespace

IndexingPlan plan_indexing(const bb_indexing& problem) {
  const Mat3 cell_A = as_mat3(problem.cell_A);
  IndexingPlan plan{};
  plan.inverse_cell_per_A = inverse(cell_A);
  plan.tolerance_per_A = problem.tolerance_per_A;
  plan.most_strain = problem.most_strain;
  plan.chance = 4 * kPi / 3 * std::pow(problem.tolerance_per_A, 3) * std::abs(determinant(cell_A));
  plan.max_lattices = static_cast<int>(problem.max_lattices);

  // One search finds all vectors that the symmetry relates.
  std::vector<Vec3> vectors = short_vectors(cell_A);
  const std::vector<Mat3> symmetries = symmetries_of(cell_A, vectors);
  for (const std::size_t all = vectors.size(); (all - vectors.size()) / 2 < kVectorsOfLattice;) {
    const Vec3 vector = vectors.front();
    const SoughtVector sought = describe(vector, cell_A, symmetries);
    plan.vectors[plan.vector_count++] = sought;
    plan.reach_per_A = kMostSearchedIndex / sought.length_A;
    for (const Mat3& symmetry : symmetries) {
      const auto is_related = [&](Vec3 other) { return is_equal(other, vector * symmetry); };
      vectors.erase(std::remove_if(vectors.begin(), vectors.end(), is_related), vectors.end());
    }
  }
  return plan;
}

}  // namespace braggbench::ports
