// What a space group demands of a cell. In every cell here the rows are the axes a, b and c.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/geometry.hpp"

namespace braggbench {

// a, b and c in angstrom, and then alpha, beta and gamma in degrees.
using CellParameters = std::array<double, 6>;

CellParameters parameters_of(const Matrix3d& cell_A);
// With a along x, and b in the xy plane.
Matrix3d cell_from(const CellParameters& parameters);

class CrystalSymmetry {
 public:
  explicit CrystalSymmetry(const std::string& hall_symbol = "P 1");
  // By a symbol or a number. A cell, if given, tells rhombohedral axes from hexagonal ones.
  static CrystalSymmetry named(const std::string& name, const CellParameters* cell = nullptr);

  [[nodiscard]] const std::string& hall_symbol() const { return hall_symbol_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  // Times a cell, it gives a primitive one.
  [[nodiscard]] const Matrix3d& to_primitive() const { return to_primitive_; }

  // The nearest cell that has the symmetry exactly.
  [[nodiscard]] Matrix3d symmetrised(const Matrix3d& cell_A) const;
  // The strains E, each of norm 1, for which such a cell times (1 + E) keeps the symmetry.
  [[nodiscard]] std::vector<Matrix3d> free_strains(const Matrix3d& cell_A) const;

 private:
  std::string hall_symbol_;
  std::string name_;
  Matrix3d to_primitive_;
  std::vector<Matrix3d> rotations_;  // of fractional coordinates
};

}  // namespace braggbench
