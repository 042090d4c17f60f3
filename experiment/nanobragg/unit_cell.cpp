#include "experiment/nanobragg/unit_cell.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiment/nanobragg/mosaic.hpp"
#include "experiment/nanobragg/sources.hpp"
#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

using CellNumbers = std::array<double, 6>;

double cell_volume_A3(const CellNumbers& cell) {
  const Eigen::Array3d angles(cell.data() + 3);
  const double factor = 1 - angles.cos().square().sum() + 2 * angles.cos().prod();
  if (!(factor > 1e-12) || angles.maxCoeff() >= std::numbers::pi) {
    const Eigen::Array3d degrees = kDegreesPerRadian * angles;
    reject("-cell: no cell has the angles {:g}, {:g} and {:g}", degrees[0], degrees[1], degrees[2]);
  }
  return cell[0] * cell[1] * cell[2] * std::sqrt(factor);
}

// a* along x and b* in the xy plane.
Matrix3d standard_reciprocal_cell(const CellNumbers& cell, Model model) {
  const Eigen::Array3d angles(cell.data() + 3);
  const Eigen::Array3d sine = angles.sin();
  const Eigen::Array3d cosine = angles.cos();
  Vector3d length;
  Eigen::Array3d cos_star;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    length[i] = cell[j] * cell[k] * sine[i] / cell_volume_A3(cell);
    cos_star[i] = (cosine[j] * cosine[k] - cosine[i]) / (sine[j] * sine[k]);
  }
  const Eigen::Array3d sin_star = (1 - cos_star.square()).sqrt();
  // Both peers have sin(beta) where sin(beta*) belongs, which skews a triclinic cell.
  const double zeta = sine[0] * (model == Model::physical ? sin_star[1] : sine[1]);
  Matrix3d directions;
  directions.col(0) << 1, 0, 0;
  directions.col(1) << cos_star[2], sin_star[2], 0;
  directions.col(2) << cos_star[1], (cos_star[0] - cos_star[1] * cos_star[2]) / sin_star[2], zeta;
  return directions * length.asDiagonal();
}

// The first nine numbers, by rows.
Matrix3d read_matrix(const InputFile& file) {
  TextTable table(file, "matrix elements");
  std::vector<double> numbers;
  while (numbers.size() < 9) {
    const auto row = table.next_row(1, SIZE_MAX);
    if (row.empty()) reject("{} has {} numbers, not nine", file.path.string(), numbers.size());
    numbers.insert(numbers.end(), row.begin(), row.end());
  }
  return Matrix3d(numbers.data()).transpose();
}

Matrix3d unturned_reciprocal_cell(const Recipe& recipe, InputContext& context) {
  const CrystalFlags& flags = recipe.flags.crystal;
  const auto spanning_space = [](const Matrix3d& cell, std::string_view source) {
    if (!(std::abs(cell.determinant()) > 1e-9 * cell.colwise().norm().prod())) {
      reject("{}: a*, b* and c* lie in one plane", source);
    }
    return cell;
  };
  if (recipe.reciprocal_rows_per_A) {
    recipe.flags.warn_unused(context, {"-mat"}, "beside the case's reciprocal_rows");
    return spanning_space(Matrix3d(recipe.reciprocal_rows_per_A->data()), "reciprocal_rows");
  }
  if (!flags.matrix_file.empty()) {
    return spanning_space(
        read_matrix(context.read(flags.matrix_file)) / central_wavelength_A(recipe.flags),
        flags.matrix_file);
  }
  if (!flags.cell) reject("the crystal needs -cell or -mat");
  return standard_reciprocal_cell(*flags.cell, recipe.model);
}

Matrix3d misset(const Flags& flags, InputContext& context) {
  if (!flags.crystal.random_misset) {
    flags.warn_unused(context, {"-misset_seed"}, "without -misset random");
    return turn_xyz(to_vector(flags.crystal.misset_rad));
  }
  if (!flags.crystal.misset_seed)
    reject("-misset random needs -misset_seed here, to be repeatable");
  ShuffledMinimalStandard random(*flags.crystal.misset_seed);
  return cap_rotation(random, 90, Model::nanobragg);  // 90 radians, as nanoBragg has it
}

}  // namespace

OrientedCell orient_cell(const Recipe& recipe, InputContext& context) {
  const Matrix3d reciprocal =
      misset(recipe.flags, context) * unturned_reciprocal_cell(recipe, context);
  OrientedCell cell{reciprocal.inverse(), reciprocal};
  if (const std::optional<CellNumbers>& given = recipe.flags.crystal.cell) {
    // The given edges and volume hold, whatever the matrix says.
    const double handedness = std::copysign(1.0, reciprocal.determinant());
    cell.direct_A = handedness * Vector3d(given->data()).asDiagonal() *
                    Matrix3d(cell.direct_A.rowwise().normalized());
    cell.reciprocal_per_A =
        cell.direct_A.inverse() * cell.direct_A.determinant() / cell_volume_A3(*given);
  }
  return cell;
}

double edge_m(const Flags& flags, int axis, const Vector3d& edge_A) {
  return 1e-10 * (flags.crystal.cell ? (*flags.crystal.cell)[axis] : edge_A.norm());
}

double round_up_count(double count, Model model, std::string_view flag, InputContext& context) {
  constexpr double kRounding = 1e-14;
  const double without_rounding = std::max(std::ceil(count * (1 - kRounding)), 1.0);
  if (model != Model::nanobragg || count < without_rounding * (1 - kRounding)) {
    return without_rounding;
  }
  const double taken = std::max(std::ceil(count), 1.0);
  context.warn(
      "taking {0} {1:.0f}; rounding error makes nanoBragg.c take {2:.0f} or {3:.0f} here, so set "
      "it with {0} to compare the two",
      flag, taken, without_rounding, without_rounding + 1);
  return taken;
}

std::array<std::uint32_t, 3> count_cells(const Recipe& recipe, const OrientedCell& cell,
                                         InputContext& context) {
  const Flags& flags = recipe.flags;
  constexpr std::array<std::string_view, 3> kFlags{"-Na", "-Nb", "-Nc"};
  const Triple& size_m = flags.crystal.size_m;
  if (to_vector(size_m).minCoeff() > 0) flags.warn_unused(context, {"-N"}, "beside a crystal size");
  std::array<std::uint32_t, 3> counts{};
  for (int axis = 0; axis < 3; ++axis) {
    double count = flags.crystal.cell_count[axis];
    if (size_m[axis] > 0) {
      flags.warn_unused(context, {kFlags[axis]}, "beside a crystal size");
      const double lit_m = axis == 0 ? size_m[axis] : std::min(size_m[axis], flags.beam.size_m);
      count = round_up_count(lit_m / edge_m(flags, axis, cell.direct_A.row(axis)), recipe.model,
                             kFlags[axis], context);
    }
    limits::require(count, limits::kCellsAlongAxis, "cells along an axis (-N, -xtalsize)");
    counts[axis] = static_cast<std::uint32_t>(count);
  }
  return counts;
}

}  // namespace braggbench
