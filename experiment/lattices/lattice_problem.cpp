#include "experiment/lattices/lattice_problem.hpp"

#include <numeric>

#include "experiment/rules.hpp"
#include "reference/lattices.hpp"
#include "support/limits.hpp"

namespace braggbench {

Matrix3d matrix_of(const CellAxes& axes_A) {
  Matrix3d cell_A;
  for (int row = 0; row < 3; ++row) cell_A.row(row) = to_vector(axes_A.at(row));
  return cell_A;
}

CellAxes axes_of(const Matrix3d& cell_A) {
  CellAxes axes_A{};
  for (int row = 0; row < 3; ++row) store(cell_A.row(row), axes_A.at(row).data());
  return axes_A;
}

double usual_tolerance_per_A(const Matrix3d& reduced_cell_A) {
  return std::min(0.15 / std::cbrt(std::abs(reduced_cell_A.determinant())),
                  0.35 / reduced_cell_A.rowwise().norm().maxCoeff());
}

Indexing lattice_problem(const Matrix3d& cell_A, std::uint32_t max_lattices) {
  const Matrix3d reduced_A = reference::reduced(cell_A);
  return {{}, {}, axes_of(reduced_A), usual_tolerance_per_A(reduced_A), max_lattices};
}

void add_frame(Indexing& problem, std::span<const Vector3d> spots_per_A) {
  problem.spot_counts.push_back(count_of(spots_per_A));
  for (const Vector3d& spot : spots_per_A) store(spot, problem.spots_per_A.emplace_back().data());
}

void require_valid(const Indexing& problem) {
  const Matrix3d cell_A = matrix_of(problem.cell_A);
  const Eigen::Array3d lengths_A = cell_A.rowwise().norm();
  const double volume_A3 = std::abs(cell_A.determinant());
  insist((lengths_A >= 1 && lengths_A <= 1e4).all() && volume_A3 > 1e-6 * lengths_A.prod(),
         "the cell must have a volume, and axes from 1 to 10,000 angstrom");
  insist(reference::reduced(cell_A).norm() > (1 - 1e-6) * cell_A.norm(),
         "the cell must be reduced");
  limits::require(lengths_A.maxCoeff() / lengths_A.minCoeff(), limits::kCellElongation,
                  "the cell's longest axis over its shortest");
  insist(problem.tolerance_per_A > 0 && problem.tolerance_per_A * lengths_A.maxCoeff() <= 0.4 &&
             problem.tolerance_per_A * std::cbrt(volume_A3) <= 0.18,
         "tolerance_per_A must be above 0, and at most 0.4 over the longest axis and 0.18 over the "
         "cube root of the volume");
  insist(problem.most_strain >= 0.01 && problem.most_strain <= 0.1,
         "most_strain must be from 0.01 to 0.1");
  insist(problem.max_lattices >= 1 && problem.max_lattices <= BB_MOST_LATTICES,
         "max_lattices must be from 1 to 8");
  insist(!problem.spot_counts.empty(), "there must be a frame");
  limits::require(static_cast<double>(problem.spot_counts.size()), limits::kFrames, "frames");
  limits::require(std::ranges::max(problem.spot_counts), BB_MOST_SPOTS_OF_FRAME,
                  "spots of a frame");
  insist(std::accumulate(problem.spot_counts.begin(), problem.spot_counts.end(), std::size_t{0}) ==
             problem.spots_per_A.size(),
         "the spot_counts must add up to the number of spots");
  double most_square = 0;
  double squares = 0;
  for (const std::array<double, 3>& spot : problem.spots_per_A) {
    most_square = std::max(most_square, to_vector(spot).squaredNorm());
    squares += to_vector(spot).squaredNorm();
  }
  insist(std::isfinite(squares), "the spots of the frames hold NaN or infinity");
  limits::require(std::sqrt(most_square) * lengths_A.maxCoeff(), limits::kSpotIndex,
                  "the largest index of a spot");
}

}  // namespace braggbench
