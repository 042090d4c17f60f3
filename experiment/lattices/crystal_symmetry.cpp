#include "experiment/lattices/crystal_symmetry.hpp"

#include <Eigen/Eigenvalues>
#include <gemmi/symmetry.hpp>

#include "experiment/lattices/gemmi_matrices.hpp"
#include "experiment/structure/space_group.hpp"
#include "support/units.hpp"

namespace braggbench {

CellParameters parameters_of(const Matrix3d& cell_A) {
  CellParameters parameters{};
  const Matrix3d directions = cell_A.rowwise().normalized();
  for (int axis = 0; axis < 3; ++axis) {
    parameters.at(axis) = cell_A.row(axis).norm();
    parameters.at(axis + 3) =
        std::acos(directions.row((axis + 1) % 3).dot(directions.row((axis + 2) % 3)));
  }
  return cell_in_degrees(parameters);
}

Matrix3d cell_from(const CellParameters& parameters) {
  return orthogonalising_matrix(cell_in_radians(parameters), "cell").transpose();
}

CrystalSymmetry::CrystalSymmetry(const std::string& hall_symbol) : hall_symbol_(hall_symbol) {
  const gemmi::GroupOps group = gemmi::symops_from_hall(hall_symbol.c_str());
  const gemmi::SpaceGroup* known = gemmi::find_spacegroup_by_ops(group);
  name_ = known != nullptr ? known->xhm() : hall_symbol;
  const char centring = group.find_centering();
  to_primitive_ =
      matrix_of(gemmi::centred_to_primitive(
                    centring == 0 || centring == 'S' || centring == 'T' ? 'P' : centring))
          .transpose();
  for (const gemmi::Op& operation : group.sym_ops) rotations_.push_back(matrix_of(operation.rot));
}

CrystalSymmetry CrystalSymmetry::named(const std::string& name, const CellParameters* cell) {
  const gemmi::SpaceGroup* group = gemmi::find_spacegroup_by_name(
      name, cell != nullptr ? (*cell)[3] : 0, cell != nullptr ? (*cell)[5] : 0);
  if (group == nullptr || name.find_first_not_of("0 ") == std::string::npos)
    reject("'{}' is not a space group; give a symbol such as P43212, or a number", name);
  return CrystalSymmetry(group->hall);
}

// The metric G = M M^T becomes its mean over the group, and M the nearest cell with that metric.
Matrix3d CrystalSymmetry::symmetrised(const Matrix3d& cell_A) const {
  using Roots = Eigen::SelfAdjointEigenSolver<Matrix3d>;
  const Matrix3d metric = cell_A * cell_A.transpose();
  Matrix3d mean = Matrix3d::Zero();
  for (const Matrix3d& rotation : rotations_) mean += rotation.transpose() * metric * rotation;
  mean /= static_cast<double>(rotations_.size());
  const Matrix3d inverse = cell_A.inverse();
  return cell_A * Roots(inverse * mean * inverse.transpose()).operatorSqrt();
}

std::vector<Matrix3d> CrystalSymmetry::free_strains(const Matrix3d& cell_A) const {
  const Matrix3d to_fractional = cell_A.transpose().inverse();
  std::vector<Matrix3d> strains;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column <= row; ++column) {
      Matrix3d simple = Matrix3d::Zero();
      simple(row, column) = simple(column, row) = 1;
      Matrix3d strain = Matrix3d::Zero();
      for (const Matrix3d& rotation : rotations_) {
        const Matrix3d cartesian = cell_A.transpose() * rotation * to_fractional;
        strain += cartesian * simple * cartesian.transpose();
      }
      for (const Matrix3d& earlier : strains)
        strain -= strain.cwiseProduct(earlier).sum() * earlier;
      if (strain.norm() > 1e-4) strains.push_back(strain.normalized());
    }
  }
  return strains;
}

}  // namespace braggbench
