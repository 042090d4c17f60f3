// Atomic models, from PDB and CIF files or from a seed.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "model/direct_sum.hpp"
#include "support/geometry.hpp"
#include "support/input_context.hpp"

namespace braggbench {

struct AtomicModel {
  std::array<double, 6> cell{};  // angstrom and radians
  std::string space_group;       // with its setting; P 1 for operators that have no symbol
  // Its species have their element and the atoms' charge, but no coefficients yet.
  Structure structure;

  // Models from NMR or electron microscopy have a cell of 1 angstrom, for want of one.
  [[nodiscard]] bool has_placeholder_cell() const {
    return cell[0] == 1 && cell[1] == 1 && cell[2] == 1;
  }

  // The number of a species, which is added if it is new.
  std::uint32_t species_for(std::uint32_t atomic_number, std::int32_t charge);
};

// The first model of a file, gzipped or not. `space_group`, if not empty, replaces the file's.
AtomicModel read_model(const InputFile& file, const std::string& space_group,
                       InputContext& context);

// Atoms spread evenly through the cell, with a protein's elements and displacements.
struct GeneratedModel {
  std::array<double, 6> cell{};  // angstrom and radians
  std::string space_group = "P 1";
  std::uint64_t seed = 1;
  std::uint32_t atom_count = 1;
  std::uint32_t copy_count = 1;
  double anisotropic_fraction = 0;
};

AtomicModel generate_model(const GeneratedModel& recipe, InputContext& context);

// Makes an atom anisotropic, with that symmetric tensor U.
void set_displacement_tensor(const Matrix3d& u_A2, bb_atom& atom);

// Moves each symmetry copy by whole cells, to bring its centroid into the cell.
void pack_symmetry_copies(Structure& structure);

inline Matrix3d fractionalising_matrix(const Structure& structure) {
  return Matrix3d(structure.fractionalise_per_A.data()).transpose();
}

inline Matrix3d matrix_of(const bb_operator& operation) {
  return Matrix3d(&operation.matrix[0][0]).transpose();
}

}  // namespace braggbench
