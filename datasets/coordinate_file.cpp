// Reads PDB and mmCIF through gemmi, and checks what gemmi takes on trust.
#include <cmath>
#include <map>
#include <string>

#include <Eigen/Cholesky>
#include <gemmi/mmread.hpp>

#include "datasets/atomic_model.hpp"
#include "datasets/flags.hpp"
#include "datasets/gzip.hpp"
#include "datasets/space_group.hpp"

namespace braggbench {
namespace {

constexpr int kLastTabulatedElement = 98;

gemmi::Structure parse(const InputFile& file) {
  const std::string name = file.path.string();
  std::string content = uncompressed(file);
  if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
  if (content.find_first_not_of(" \t\r\n") == std::string::npos)
    reject("{} is empty: it has no atoms", name);
  try {
    if (gemmi::coor_format_from_content(content.data(), content.data() + content.size()) ==
        gemmi::CoorFormat::Mmcif) {
      return gemmi::make_structure(
          gemmi::cif::read_memory(content.data(), content.size(), name.c_str()));
    }
    return gemmi::read_pdb_from_memory(content.data(), content.size(), name);
  } catch (const std::exception& error) {
    reject("{} is not a readable PDB or mmCIF file: {}", name, error.what());
  }
}

// One warning for each kind of oddity, with a count and its first example.
class Oddities {
 public:
  void note(const std::string& kind, const gemmi::const_CRA& atom, const std::string& detail) {
    Example& example = examples_[kind];
    if (example.count++ == 0) example.text = gemmi::atom_str(atom) + detail;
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

bb_atom convert(const gemmi::const_CRA& site, const std::string& name, AtomicModel& model,
                Oddities& oddities) {
  const gemmi::Atom& atom = *site.atom;
  const int element = atom.element.atomic_number();
  if (element < 1 || element > kLastTabulatedElement) {
    reject("{}: atom {} is of an unknown element, or one without a form factor", name,
           gemmi::atom_str(site));
  }
  const auto& u = atom.aniso;
  const Matrix3d tensor =
      (Matrix3d() << u.u11, u.u12, u.u13, u.u12, u.u22, u.u23, u.u13, u.u23, u.u33).finished();
  if (!(atom.pos.length() < 1e6) || !std::isfinite(atom.occ + atom.b_iso) || !tensor.allFinite()) {
    reject("{}: the position, occupancy or displacement of atom {} is not a number", name,
           gemmi::atom_str(site));
  }
  const bool anisotropic = !tensor.isZero(0);
  if (atom.occ < 0 || atom.occ > 1.05F) {
    oddities.note("an occupancy outside 0 to 1 (have PDB columns overflowed?)", site,
                  fmt::format(" with {:g}", atom.occ));
  }
  if (anisotropic && tensor.llt().info() != Eigen::Success) {
    oddities.note("a displacement tensor that is not positive definite", site, "");
  }
  if (!anisotropic && atom.b_iso < 0)
    oddities.note("a negative B factor", site, fmt::format(" with {:g}", atom.b_iso));
  return {{atom.pos.x, atom.pos.y, atom.pos.z},
          atom.occ,
          atom.b_iso,
          {u.u11, u.u22, u.u33, u.u12, u.u13, u.u23},
          model.species_for(element, atom.charge),
          anisotropic ? 1U : 0U};
}

Matrix3d to_matrix(const gemmi::Mat33& matrix) { return Matrix3d(&matrix.a[0][0]).transpose(); }

AtomicModel model_of_cell(const gemmi::Structure& parsed, const std::string& name,
                          const std::string& space_group, InputContext& context) {
  const gemmi::UnitCell& cell = parsed.cell;
  if (cell.a == 1 && cell.b == 1 && cell.c == 1) {
    if (parsed.spacegroup_hm.empty()) reject("{} has no unit cell (CRYST1 or _cell)", name);
    context.warn(
        "{} has the placeholder 1 A cell, or none: it is no crystal. Taking the cell as it stands",
        name);
  }
  AtomicModel model =
      empty_model({cell.a, cell.b, cell.c, cell.alpha / kDegreesPerRadian,
                   cell.beta / kDegreesPerRadian, cell.gamma / kDegreesPerRadian},
                  space_group.empty() ? parsed.spacegroup_hm : space_group, name, context);
  if (cell.explicit_matrices &&
      (!to_matrix(cell.frac.mat).isApprox(fractionalising_matrix(model.structure), 2e-3) ||
       cell.frac.vec.length() > 1e-4)) {
    context.warn("{}: its SCALE matrix disagrees with its cell and is ignored", name);
  }
  return model;
}

void add_copies(const gemmi::Structure& parsed, const std::string& name, Structure& structure,
                InputContext& context) {
  for (const gemmi::NcsOp& ncs : parsed.ncs) {
    if (ncs.given || ncs.tr.is_identity()) continue;
    const Vector3d shift_A(ncs.tr.vec.x, ncs.tr.vec.y, ncs.tr.vec.z);
    const Matrix3d matrix = to_matrix(ncs.tr.mat);
    if (!(matrix.norm() < 10 && shift_A.norm() < 1e6))
      reject("{}: the NCS operator {} is not a motion", name, ncs.id);
    if (!matrix.isUnitary(1e-2))
      context.warn("{}: the NCS operator {} is not a rotation", name, ncs.id);
    bb_operator& copy = structure.copies.emplace_back();
    store_rows(matrix, copy.matrix);
    store(shift_A, copy.shift);
  }
}

}  // namespace

AtomicModel read_model(const InputFile& file, const std::string& space_group,
                       InputContext& context) {
  const std::string name = file.path.string();
  const gemmi::Structure parsed = parse(file);
  if (parsed.models.empty() || parsed.models.front().chains.empty())
    reject("{} has no models or no atoms", name);
  if (parsed.models.size() > 1)
    context.warn("{} has {} models; only the first counts", name, parsed.models.size());

  AtomicModel model = model_of_cell(parsed, name, space_group, context);
  Oddities oddities;
  bool any_occupied = false;
  for (const gemmi::const_CRA& site : parsed.models.front().all()) {
    model.structure.atoms.push_back(convert(site, name, model, oddities));
    any_occupied = any_occupied || site.atom->occ != 0;
  }
  if (!any_occupied) reject("{} has no atoms with an occupancy other than 0", name);
  oddities.report(name, context);
  add_copies(parsed, name, model.structure, context);
  return model;
}

}  // namespace braggbench
