// Turns what a PDB or CIF file says into a model, and refuses what would give a wrong one.
#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include <Eigen/Cholesky>

#include "experiment/structure/atomic_model.hpp"
#include "experiment/structure/coordinates.hpp"
#include "experiment/structure/space_group.hpp"
#include "formats/decompression.hpp"
#include "formats/text/text_encoding.hpp"

namespace braggbench {
namespace {

constexpr int kLastTabulatedElement = 98;
// Old entries have waters above 1. Far more is another quantity, such as SHELX's 11 or a
// percentage.
constexpr double kMostOccupancy = 2;

Coordinates coordinates_in(const InputFile& file) {
  const std::string name = file.path.string();
  const std::string text = plain_lines({file.path, uncompressed(file)});
  if (text.find_first_not_of(" \t\n") == std::string::npos)
    reject("{} is empty: it has no atoms", name);
  Coordinates found = is_cif(text) ? read_cif(text, name) : read_pdb(text, name);
  if (found.sites.empty()) reject("{} has no models or no atoms", name);
  return found;
}

void warn_of_gaps(const Coordinates& found, const std::string& name, InputContext& context) {
  const auto warn_of = [&](std::string_view gap, auto has_gap) {
    if (const auto count = std::count_if(found.sites.begin(), found.sites.end(), has_gap);
        count > 0)
      context.warn("{}: {} of the atoms have no {}", name, count, gap);
  };
  warn_of("occupancy; taking 1", [](const Site& site) { return !site.occupancy; });
  warn_of("B factor; taking 0", [](const Site& site) { return !site.b_A2 && !site.u_A2; });
  if (found.elements_from_names > 0)
    context.warn("{}: {} of the atoms have no element; their names settle it", name,
                 found.elements_from_names);
  if (found.model_count > 1)
    context.warn("{} has {} models; only the first counts", name, found.model_count);
}

// One warning for each kind of oddity, with a count and its first example.
class Oddities {
 public:
  void note(const std::string& kind, const std::string& example_text) {
    Example& example = examples_[kind];
    if (example.count++ == 0) example.text = example_text;
  }

  void report(const std::string& name, InputContext& context) const {
    for (const auto& [kind, example] : examples_) {
      context.warn("{}: {} of the atoms have {}, such as {}; they count as written", name,
                   example.count, kind, example.text);
    }
  }

 private:
  struct Example {
    std::size_t count = 0;
    std::string text;
  };
  std::map<std::string, Example> examples_;
};

bb_atom atom_of(const Site& site, const std::string& name, AtomicModel& model, Oddities& oddities) {
  if (site.ion.atomic_number < 1 || site.ion.atomic_number > kLastTabulatedElement)
    reject("{}: atom {} is of an unknown element, or one without a form factor", name, site.label);
  bb_atom atom{};
  store(site.position_A, atom.position_A);
  atom.occupancy = site.occupancy.value_or(1);
  atom.b_A2 = site.b_A2.value_or(0);
  atom.species = model.species_for(site.ion.atomic_number, site.ion.charge);
  const Matrix3d u_A2 = site.u_A2.value_or(Matrix3d::Zero());
  if (!(site.position_A.norm() + std::abs(atom.b_A2) + u_A2.norm() < 1e6))
    reject("{}: the position or displacement of atom {} is over the limit of 1e6", name,
           site.label);
  if (atom.occupancy < 0 || atom.occupancy > kMostOccupancy) {
    reject("{}: atom {} has the occupancy {:g}, which is no share of an atom", name, site.label,
           atom.occupancy);
  }
  if (atom.occupancy > 1.05)
    oddities.note("an occupancy above 1", fmt::format("{} with {:g}", site.label, atom.occupancy));
  if (!u_A2.isZero(0)) {
    set_displacement_tensor(u_A2, atom);
    if (u_A2.llt().info() != Eigen::Success)
      oddities.note("a displacement tensor that is not positive definite", site.label);
  } else if (atom.b_A2 < 0) {
    oddities.note("a negative B factor", fmt::format("{} with {:g}", site.label, atom.b_A2));
  }
  return atom;
}

// SCALE records may put the axes or the origin elsewhere than the convention does.
void move_to_standard_frame(Coordinates& found, const Matrix3d& fractionalise,
                            const std::string& name) {
  if (!found.to_fractional) return;
  const Eigen::Affine3d& stated = *found.to_fractional;
  const bool is_placeholder = stated.linear().isIdentity(0) || stated.linear().isZero(0);
  const bool has_standard_axes = stated.linear().isApprox(fractionalise, 2e-3);
  if (is_placeholder || (has_standard_axes && stated.translation().norm() < 1e-4)) return;

  Eigen::Affine3d motion = fractionalise.inverse() * stated;
  if (!motion.linear().isUnitary(1e-2) || !(motion.translation().norm() < 1e6)) {
    reject(
        "{}: its SCALE matrix (in mmCIF, _atom_sites) is of another cell. If the cell is right, "
        "remove that matrix",
        name);
  }
  // The matrix has few digits. Each of Newton's steps squares its distance from a rotation.
  Matrix3d turn = has_standard_axes ? Matrix3d::Identity() : Matrix3d(motion.linear());
  for (int step = 0; step < 4; ++step) turn = (turn + turn.inverse().transpose()).eval() / 2;
  motion.linear() = turn;
  for (Site& site : found.sites) {
    site.position_A = motion * site.position_A;
    if (site.u_A2) site.u_A2 = turn * *site.u_A2 * turn.transpose();
  }
  for (auto& [id, copy] : found.copies) copy = motion * copy * motion.inverse();
}

// How many of a site's symmetry images are the site itself. Coordinates are rounded, so near is
// enough. Images a little further apart are a split site, unless they would overfill it.
double symmetry_order_of(const Site& site, const Structure& structure) {
  constexpr double kSameA = 0.1;
  constexpr double kOverlappingA = 0.5;
  const Matrix3d fractionalise = fractionalising_matrix(structure);
  const Matrix3d to_cartesian = fractionalise.inverse();
  const Vector3d x = fractionalise * site.position_A;
  double same = 0;
  double overlapping = 0;
  for (const bb_operator& operation : structure.symmetry) {
    const Eigen::Array3d offset = matrix_of(operation) * x + Vector3d(operation.shift) - x;
    const double distance_A = (to_cartesian * (offset - offset.round()).matrix()).norm();
    same += distance_A < kSameA ? 1 : 0;
    overlapping += distance_A < kOverlappingA ? 1 : 0;
  }
  return site.occupancy.value_or(1) * overlapping / same > 1.05 ? overlapping : same;
}

void add_copies(const Coordinates& found, const std::string& name, Structure& structure) {
  for (const auto& [id, motion] : found.copies) {
    if (motion.linear().isIdentity(1e-4) && motion.translation().norm() < 1e-3) continue;
    if (!motion.linear().isUnitary(5e-2) || !(motion.translation().norm() < 1e6))
      reject("{}: the NCS operator {} is not a rotation", name,
             id.substr(std::min(id.find_first_not_of(' '), id.size())));
    bb_operator& copy = structure.copies.emplace_back();
    store_rows(motion.linear(), copy.matrix);
    store(motion.translation(), copy.shift);
  }
}

}  // namespace

AtomicModel read_model(const InputFile& file, const std::string& space_group,
                       InputContext& context) {
  const std::string name = file.path.string();
  Coordinates found = coordinates_in(file);
  if (!found.cell) reject("{} has no unit cell (CRYST1 or _cell)", name);
  AtomicModel model =
      empty_model(*found.cell, space_group.empty() ? found.symmetry : StatedSymmetry{space_group},
                  name, context);
  move_to_standard_frame(found, fractionalising_matrix(model.structure), name);
  warn_of_gaps(found, name, context);

  Oddities oddities;
  bool any_occupied = false;
  for (const Site& site : found.sites) {
    bb_atom& atom = model.structure.atoms.emplace_back(atom_of(site, name, model, oddities));
    any_occupied = any_occupied || atom.occupancy != 0;
    if (!found.has_chemical_occupancies) continue;
    const double stated_order = space_group.empty() ? site.symmetry_order.value_or(0) : 0;
    atom.occupancy /= stated_order >= 1 ? stated_order : symmetry_order_of(site, model.structure);
  }
  if (!any_occupied) reject("{} has no atoms with an occupancy other than 0", name);
  oddities.report(name, context);
  add_copies(found, name, model.structure);
  return model;
}

}  // namespace braggbench
