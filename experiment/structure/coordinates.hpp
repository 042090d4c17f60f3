// What a coordinate file says of its first model, whatever its format.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiment/structure/element_names.hpp"
#include "experiment/structure/stated_symmetry.hpp"
#include "support/geometry.hpp"

namespace braggbench {

struct Site {
  std::string label;  // for messages
  Ion ion;
  Vector3d position_A;
  std::optional<double> occupancy;
  std::optional<double> b_A2;
  std::optional<Matrix3d> u_A2;          // Cartesian
  std::optional<double> symmetry_order;  // how many operators leave it in place
};

struct Coordinates {
  std::optional<std::array<double, 6>> cell;  // angstrom and radians
  StatedSymmetry symmetry;
  std::optional<Eigen::Affine3d> to_fractional;   // as SCALE records give it
  std::map<std::string, Eigen::Affine3d> copies;  // strict NCS that is still to apply, by name
  std::vector<Site> sites;
  // As in small-molecule CIFs, where a full special position has the occupancy 1, not 1/n.
  bool has_chemical_occupancies = false;
  std::size_t model_count = 1;
  std::size_t elements_from_names = 0;
};

// From U11, U22, U33, U12, U13 and U23.
inline Matrix3d symmetric_tensor(const std::array<double, 6>& u) {
  return (Matrix3d() << u[0], u[3], u[4], u[3], u[1], u[5], u[4], u[5], u[2]).finished();
}

Coordinates read_pdb(const std::string& text, const std::string& file_name);

bool is_cif(const std::string& text);
// mmCIF, or the core CIF of small molecules.
Coordinates read_cif(const std::string& text, const std::string& file_name);

}  // namespace braggbench
