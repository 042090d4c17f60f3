#include "experiment/structure/space_group.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gemmi/reciproc.hpp>
#include <gemmi/symmetry.hpp>

#include "support/limits.hpp"
#include "support/units.hpp"

namespace braggbench {
namespace {

std::string describe(const std::array<double, 6>& cell) {
  return fmt::format("{:g}", fmt::join(cell_in_degrees(cell), " "));
}

}  // namespace

Matrix3d orthogonalising_matrix(const std::array<double, 6>& cell, const std::string& source) {
  const Eigen::Array3d edges(cell.data());
  const Eigen::Array3d angles(cell.data() + 3);
  const Eigen::Array3d cosine = angles.cos();
  const double sin_gamma = std::sin(angles[2]);
  const double c_y = (cosine[0] - cosine[1] * cosine[2]) / sin_gamma;
  const double c_z_squared = 1 - cosine[1] * cosine[1] - c_y * c_y;
  if (!(edges > 0 && edges < 1e6 && angles > 0 && angles < std::numbers::pi).all() ||
      !(c_z_squared > 1e-12)) {
    reject("{}: the cell {} is impossible", source, describe(cell));
  }
  Matrix3d directions;
  directions << 1, cosine[2], cosine[1], 0, sin_gamma, c_y, 0, 0, std::sqrt(c_z_squared);
  return directions * edges.matrix().asDiagonal();
}

AtomicModel empty_model(const std::array<double, 6>& cell, const StatedSymmetry& stated,
                        const std::string& source, InputContext& context) {
  const Matrix3d to_cartesian = orthogonalising_matrix(cell, source);
  const Matrix3d fractionalise = to_cartesian.inverse();
  const auto [symbol, operators] = resolve_symmetry(stated, cell, source);
  for (const bb_operator& operation : operators) {
    // In a cell that fits, each operator is a rigid motion, to the few digits that files give.
    if ((to_cartesian * matrix_of(operation) * fractionalise).isUnitary(2e-3)) continue;
    reject("{}: the cell {} contradicts the space group {}", source, describe(cell),
           symbol.empty() ? "of its operators" : symbol);
  }
  if (symbol.empty())
    context.note(source +
                 ": its operators are in no tabulated setting, so indices are listed as for P 1");
  AtomicModel model{cell, symbol.empty() ? "P 1" : symbol, {}};
  std::copy_n(Matrix3d(fractionalise.transpose()).data(), 9,
              model.structure.fractionalise_per_A.begin());
  model.structure.symmetry = operators;
  return model;
}

bool obeys_friedel(const Structure& structure) {
  return std::all_of(structure.species.begin(), structure.species.end(),
                     [](const bb_species& species) { return species.f_double_prime == 0; });
}

std::vector<FractionalIndex> unique_indices(const AtomicModel& model, double dmin_A) {
  const Eigen::Array3d reach = (Eigen::Array3d(model.cell.data()) / dmin_A + 1e-9).floor();
  limits::require((2 * reach + 1).prod(), limits::kAmplitudes,
                  "indices in the box round the resolution limit");
  const gemmi::SpaceGroup* group = gemmi::find_spacegroup_by_name(model.space_group);
  const gemmi::GroupOps operations = group->operations();
  const bool with_opposites = !obeys_friedel(model.structure);
  std::vector<FractionalIndex> indices;
  const auto add = [&](const Miller& index) {
    const Vector3d h(index[0], index[1], index[2]);
    indices.push_back({h.x(), h.y(), h.z()});
    if (with_opposites && !operations.is_reflection_centric(index))
      indices.push_back({0 - h.x(), 0 - h.y(), 0 - h.z()});  // -x would make -0
  };
  // An index that lies just on the limit is kept, however it is rounded.
  gemmi::for_all_reflections(add, gemmi::UnitCell(cell_in_degrees(model.cell)), group,
                             dmin_A / (1 + 1e-12));
  return indices;
}

std::vector<Reflection> expand_to_p1(const Structure& structure,
                                     const std::vector<Reflection>& given) {
  // Centring repeats each rotation.
  std::vector<Eigen::Matrix3i> rotations;
  const auto add = [&](const Eigen::Matrix3i& rotation) {
    if (std::find(rotations.begin(), rotations.end(), rotation) == rotations.end())
      rotations.push_back(rotation);
  };
  for (const bb_operator& operation : structure.symmetry) {
    add(matrix_of(operation).cast<int>());
    if (obeys_friedel(structure)) add(-matrix_of(operation).cast<int>());
  }
  std::vector<Reflection> all;
  for (const Reflection& reflection : given) {
    for (const Eigen::Matrix3i& rotation : rotations) {
      const Eigen::RowVector3i mate = Eigen::RowVector3i(reflection.index.data()) * rotation;
      all.push_back({{mate[0], mate[1], mate[2]}, reflection.amplitude});
    }
  }
  all.insert(all.end(), given.begin(), given.end());
  return all;
}

}  // namespace braggbench
