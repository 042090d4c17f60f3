#include "experiment/lattices/bravais.hpp"

#include <set>

// In gemmi 0.5, only one file of a program may include these.
#include <gemmi/cellred.hpp>
#include <gemmi/twin.hpp>

#include "experiment/lattices/gemmi_matrices.hpp"
#include "reference/lattices.hpp"

namespace braggbench {
namespace {

constexpr double kMostObliquityDeg = 3;
constexpr double kMostStrainToSymmetry = 0.03;

// Rotations of fractional coordinates, each with whole entries.
using Rotations = std::vector<Matrix3d>;

// Empty if they generate more than a lattice can have.
Rotations group_from(const Rotations& generators) {
  Rotations group{Matrix3d::Identity()};
  for (std::size_t n = 0; n < group.size(); ++n) {
    for (const Matrix3d& generator : generators) {
      const Matrix3d product = group[n] * generator;
      if (std::ranges::find(group, product) == group.end()) group.push_back(product);
    }
    if (group.size() > 24) return {};
  }
  return group;
}

// The trace of an n-fold rotation is 1 + 2 cos(2 pi / n).
Rotations with_trace(Rotations group, double trace) {
  std::erase_if(group, [&](const Matrix3d& rotation) { return rotation.trace() != trace; });
  return group;
}

Matrix3d with_rows(const Vector3d& a, const Vector3d& b, const Vector3d& c) {
  return (Matrix3d() << a.transpose(), b.transpose(), c.transpose()).finished();
}

// Whether those rows, with that centring, span the whole lattice and no more.
bool is_centred_as(const Matrix3d& from_reduced, const Matrix3d& to_primitive) {
  const Matrix3d primitive = to_primitive * from_reduced;
  return from_reduced.determinant() > 0.5 &&
         std::abs(std::abs(primitive.determinant()) - 1) < 1e-6 &&
         (primitive - Matrix3d(primitive.array().rint())).isZero(1e-6);
}

// Finds a group's conventional axes among the short vectors of the lattice.
class ConventionalCells {
 public:
  explicit ConventionalCells(const Matrix3d& cell_A) : cell_A_(cell_A) {
    constexpr int kMost = 4;
    for (int u = -kMost; u <= kMost; ++u) {
      for (int v = -kMost; v <= kMost; ++v) {
        for (int w = -kMost; w <= kMost; ++w) vectors_.emplace_back(u, v, w);
      }
    }
    std::ranges::stable_sort(vectors_, {},
                             [&](const Vector3d& vector) { return length_A(vector); });
    vectors_.erase(vectors_.begin());
  }

  // In order of preference. Their centrings differ.
  [[nodiscard]] std::vector<Matrix3d> of(const Rotations& group) const {
    const Rotations twofolds = with_trace(group, -1);
    switch (group.size()) {
      case 2: return monoclinic(twofolds[0]);
      case 4: return on_axes_of(twofolds);
      case 8: return about(with_trace(group, 1)[0]);
      case 24: return on_axes_of(with_trace(group, 1));
      default: return about(with_trace(group, 0)[0]);
    }
  }

 private:
  [[nodiscard]] double length_A(const Vector3d& vector) const {
    return (vector.transpose() * cell_A_).norm();
  }
  template <class Test>
  [[nodiscard]] Vector3d shortest(const Test& is_such) const {
    const auto found = std::ranges::find_if(vectors_, is_such);
    return found == vectors_.end() ? Vector3d::Zero() : *found;
  }
  [[nodiscard]] Vector3d axis_of(const Matrix3d& rotation) const {
    return shortest([&](const Vector3d& v) { return rotation * v == v; });
  }

  // With b along the axis, and beta obtuse.
  [[nodiscard]] std::vector<Matrix3d> monoclinic(const Matrix3d& twofold) const {
    const Vector3d b = axis_of(twofold);
    const Vector3d p = shortest([&](const Vector3d& v) { return twofold * v == -v; });
    const Vector3d q =
        shortest([&](const Vector3d& v) { return twofold * v == -v && !v.cross(p).isZero(); });
    const Vector3d third = length_A(p + q) < length_A(p - q) ? Vector3d(p + q) : Vector3d(p - q);
    std::vector<Matrix3d> cells;
    for (const auto& [a, c] : {std::pair{p, q}, {q, p}, {third, p}}) {
      const double sign = (a.transpose() * cell_A_).dot(c.transpose() * cell_A_) > 0 ? -1 : 1;
      cells.push_back(with_rows(a, b, sign * c));
      cells.push_back(with_rows(a, -b, sign * c));
    }
    return cells;
  }

  [[nodiscard]] std::vector<Matrix3d> on_axes_of(const Rotations& rotations) const {
    std::vector<Vector3d> axes;
    for (const Matrix3d& rotation : rotations) {
      if (std::ranges::find(axes, axis_of(rotation)) == axes.end())
        axes.push_back(axis_of(rotation));
    }
    if (axes.size() != 3) return {};
    std::ranges::sort(axes, {}, [&](const Vector3d& axis) { return length_A(axis); });
    std::vector<Matrix3d> cells;
    for (const auto& [a, b, c] : {std::array{0, 1, 2}, {0, 2, 1}, {1, 2, 0}}) {
      cells.push_back(with_rows(axes[a], axes[b], axes[c]));
      cells.push_back(with_rows(axes[a], axes[b], -axes[c]));
    }
    return cells;
  }

  // With c along a threefold or fourfold axis, which turns a into b.
  [[nodiscard]] std::vector<Matrix3d> about(const Matrix3d& rotation) const {
    const Vector3d c = axis_of(rotation);
    const Vector3d a = shortest([&](const Vector3d& v) {
      return rotation * rotation * v + (1 - rotation.trace()) * rotation * v == -v;
    });
    const Vector3d b = rotation * a;
    return {with_rows(a, b, c), with_rows(a, b, -c), with_rows(-a, -b, c), with_rows(-a, -b, -c)};
  }

  Matrix3d cell_A_;
  std::vector<Vector3d> vectors_;  // shortest first
};

struct LatticeType {
  std::size_t order;
  const char* symbol;
  const char* space_group;
};

constexpr std::array<LatticeType, 13> kLatticeTypes{{{2, "mP", "P2"},
                                                     {2, "mC", "C2"},
                                                     {4, "oP", "P222"},
                                                     {4, "oC", "C222"},
                                                     {4, "oI", "I222"},
                                                     {4, "oF", "F222"},
                                                     {6, "hR", "H3"},
                                                     {8, "tP", "P4"},
                                                     {8, "tI", "I4"},
                                                     {12, "hP", "P3"},
                                                     {24, "cP", "P23"},
                                                     {24, "cI", "I23"},
                                                     {24, "cF", "F23"}}};

std::optional<BravaisSetting> setting_of(const Rotations& group, double obliquity_deg,
                                         const ConventionalCells& cells) {
  const std::vector<Matrix3d> candidates = cells.of(group);
  for (const LatticeType& type : kLatticeTypes) {
    if (type.order != group.size()) continue;
    const Matrix3d to_primitive = CrystalSymmetry::named(type.space_group).to_primitive();
    for (const Matrix3d& cell : candidates) {
      if (is_centred_as(cell, to_primitive))
        return {{type.symbol, type.space_group, static_cast<int>(type.order), obliquity_deg, cell}};
    }
  }
  return {};
}

}  // namespace

Matrix3d niggli_reduced(const Matrix3d& cell_A) {
  gemmi::GruberVector vector(gemmi::UnitCell(parameters_of(cell_A)), 'P', true);
  vector.niggli_reduce(1e-6);
  const Matrix3d reduced_A = matrix_of(vector.change_of_basis->rot).transpose() * cell_A;
  return reduced_A.determinant() > 0 ? reduced_A : -reduced_A;
}

// Every such group is generated by at most three of its twofold axes.
std::vector<BravaisSetting> bravais_settings(const Matrix3d& niggli_cell_A) {
  Rotations twofolds;
  std::vector<double> obliquities_deg;
  for (const auto& [operation, obliquity_deg] : gemmi::find_lattice_2fold_ops(
           gemmi::UnitCell(parameters_of(niggli_cell_A)), kMostObliquityDeg)) {
    twofolds.push_back(matrix_of(operation.rot));
    obliquities_deg.push_back(obliquity_deg);
  }
  const ConventionalCells cells(niggli_cell_A);
  std::vector<BravaisSetting> settings{{"aP", "P1", 1, 0, Matrix3d::Identity()}};
  std::set<std::set<std::size_t>> seen;
  const auto consider = [&](const Rotations& group) {
    std::set<std::size_t> members;
    for (const Matrix3d& twofold : with_trace(group, -1))
      members.insert(std::ranges::find(twofolds, twofold) - twofolds.begin());
    if (members.empty() || members.contains(twofolds.size()) || !seen.insert(members).second)
      return;
    if (const auto setting = setting_of(group, obliquities_deg[*members.rbegin()], cells))
      settings.push_back(*setting);
  };
  for (std::size_t i = 0; i < twofolds.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      for (std::size_t k = 0; k <= j; ++k)
        consider(group_from({twofolds[i], twofolds[j], twofolds[k]}));
    }
  }
  std::ranges::stable_sort(settings, {}, [](const BravaisSetting& setting) {
    return std::pair(-setting.order, setting.obliquity_deg);
  });
  return settings;
}

// A setting other than the usual, such as I 1 2 1, is a simple change of a conventional cell.
std::optional<Matrix3d> cell_for(const CrystalSymmetry& symmetry, const Matrix3d& niggli_cell_A) {
  std::optional<Matrix3d> best_A;
  double least_cost = INFINITY;
  const auto consider = [&](const Matrix3d& from_reduced) {
    if (!is_centred_as(from_reduced, symmetry.to_primitive())) return;
    const Matrix3d cell_A = from_reduced * niggli_cell_A;
    const Matrix3d exact_A = symmetry.symmetrised(cell_A);
    const double strain = reference::strain_of(cell_A, exact_A);
    // Between cells that are otherwise equal, it takes axes in rising order and an obtuse beta.
    const Vector3d lengths_A = exact_A.rowwise().norm();
    const double cost = strain + std::log(lengths_A.dot(Vector3d(1.0002, 1.0001, 1))) +
                        (exact_A.row(0).dot(exact_A.row(2)) > 1e-6 ? 1e-6 : 0);
    if (strain > kMostStrainToSymmetry || cost >= least_cost - 1e-9) return;
    least_cost = cost;
    best_A = exact_A;
  };
  constexpr int kSimpleChanges = 19683;  // 3^9
  for (const BravaisSetting& setting : bravais_settings(niggli_cell_A)) {
    if (std::abs(std::abs((symmetry.to_primitive() * setting.from_reduced).determinant()) - 1) >
        1e-6)
      continue;
    consider(setting.from_reduced);
    for (int number = 0; number < kSimpleChanges; ++number) {
      Matrix3d change;
      for (int entry = 0, rest = number; entry < 9; ++entry, rest /= 3)
        change(entry) = rest % 3 - 1;
      if (change.determinant() == 1) consider(change * setting.from_reduced);
    }
  }
  return best_A;
}

}  // namespace braggbench
