// Reads PDB and mmCIF through gemmi, and checks what gemmi takes on trust.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <span>
#include <sstream>
#include <string>

#include <Eigen/Cholesky>
#include <gemmi/pdb.hpp>

#include "datasets/atomic_model.hpp"
#include "datasets/decompression.hpp"
#include "datasets/flags.hpp"
#include "datasets/mmcif.hpp"
#include "datasets/space_group.hpp"
#include "datasets/text_encoding.hpp"
#include "datasets/text_table.hpp"

namespace braggbench {
namespace {

constexpr int kLastTabulatedElement = 98;

// gemmi fills a gap with 0, 1, 20 or 50, according to how the value is missing.
struct Gaps {
  std::size_t occupancies = 0;
  std::size_t b_factors = 0;
  std::size_t elements = 0;

  void report(const std::string& name, InputContext& context) const {
    if (occupancies > 0)
      context.warn("{}: {} of the atoms have no occupancy; taking 1", name, occupancies);
    if (b_factors > 0)
      context.warn("{}: {} of the atoms have no B factor; taking 0", name, b_factors);
    if (elements > 0) {
      context.warn(
          "{}: {} of the atoms have no element; guessing it from the columns of their names", name,
          elements);
    }
  }
};

// gemmi reads as much of a field as looks like a number, and 0 if nothing does. So a decimal comma
// or Fortran's D is rewritten in place, and anything else is refused.
void check_numbers(std::string& line, std::size_t line_number, std::size_t start,
                   std::initializer_list<std::size_t> widths, std::string_view meaning) {
  line.resize(std::max<std::size_t>(line.size(), 80), ' ');
  for (const std::size_t width : widths) {
    const std::string written = gemmi::trim_str(line.substr(start, width));
    for (char& letter : std::span(line).subspan(start, width)) {
      if (letter == ',') letter = '.';
      if (letter == 'D' || letter == 'd') letter = 'E';
    }
    if (!parse_number(gemmi::trim_str(line.substr(start, width)))) {
      gemmi::fail(fmt::format("line {} has '{}' for {} (have its columns overflowed?)", line_number,
                              written, meaning));
    }
    start += width;
  }
}

void refuse_tabs(const std::string& line, std::size_t line_number) {
  if (line.find('\t') < std::min<std::size_t>(line.find_last_not_of(" \t"), 66))
    gemmi::fail(fmt::format("line {} has a tab, but PDB has fixed columns", line_number));
}

// The records, other than atoms, whose numbers are used.
void check_other_record(std::string& line, std::size_t line_number) {
  const auto is = [&](const char* record) { return gemmi::istarts_with(line, record); };
  if (is("scale")) std::replace(line.begin(), line.end(), ',', '.');  // it is only compared
  if (!is("cryst1") && !is("mtrix") && !is("anisou")) return;
  refuse_tabs(line, line_number);
  if (is("cryst1")) check_numbers(line, line_number, 6, {9, 9, 9, 7, 7, 7}, "a cell parameter");
  if (is("anisou")) check_numbers(line, line_number, 28, {7, 7, 7, 7, 7, 7}, "an element of U");
  if (is("mtrix")) check_numbers(line, line_number, 10, {10, 10, 10, 15}, "an NCS operator");
}

void complete_atom_record(std::string& line, std::size_t line_number, Gaps& gaps) {
  refuse_tabs(line, line_number);
  if (line.size() < 54) gemmi::fail(fmt::format("line {} is cut short", line_number));
  line.resize(80, ' ');
  const auto field = [&](std::size_t start, std::size_t width) {
    return gemmi::trim_str(line.substr(start, width));
  };
  if (field(54, 6).empty()) {
    line.replace(54, 6, "  1.00");
    ++gaps.occupancies;
  }
  if (field(60, 6).empty()) {
    line.replace(60, 6, "  0.00");
    ++gaps.b_factors;
  }
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  if (!is_letter(line[76]) && !is_letter(line[77])) ++gaps.elements;
  check_numbers(line, line_number, 30, {8, 8, 8, 6, 6}, "a position, occupancy or B factor");
}

// A symbol such as P 42/n b c :2 runs past the 11 columns that gemmi reads.
std::string symbol_with_origin(const std::string& cryst1) {
  constexpr std::size_t kStart = 55;
  const std::size_t colon = cryst1.find(':', kStart);
  return colon <= kStart + 11 ? gemmi::trim_str(cryst1.substr(kStart, colon + 2 - kStart)) : "";
}

gemmi::Structure parse_pdb(const std::string& content, const std::string& name, Gaps& gaps,
                           InputContext& context) {
  std::istringstream lines(content);
  std::string completed;
  std::string symbol;
  bool ended = false;
  bool ends_in_atom = false;
  std::size_t line_number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++line_number;
    if (gemmi::istarts_with(line, "atom") || gemmi::istarts_with(line, "heta")) {
      if (ended) {
        context.warn("{}: the atoms after END, from line {} on, are ignored", name, line_number);
        break;
      }
      ends_in_atom = lines.eof() && line.size() < 78;
      complete_atom_record(line, line_number, gaps);
    }
    if (!ended) check_other_record(line, line_number);
    if (gemmi::istarts_with(line, "cryst1") && !ended) symbol = symbol_with_origin(line);
    ended = ended || gemmi::iequal(gemmi::rtrim_str(line.substr(0, 4)), "end");
    completed += line + '\n';
  }
  // Many programs write no END, but those that write a HEADER do.
  if (ends_in_atom || (!ended && content.starts_with("HEADER")))
    context.warn("{} has no END record, and may be cut short", name);
  gemmi::Structure parsed = gemmi::read_pdb_from_memory(completed.data(), completed.size(), name);
  if (!symbol.empty()) parsed.spacegroup_hm = symbol;
  return parsed;
}

gemmi::Structure structure_of(MmcifModel model, const std::string& name, Gaps& gaps,
                              InputContext& context) {
  gaps = {model.missing_occupancies, model.missing_b_factors};
  for (const std::string& tag : model.ignored_tensor_tags) {
    context.warn("{}: tensors given as {} are ignored; only _atom_site_anisotrop.U is read", name,
                 tag);
  }
  return std::move(model.structure);
}

gemmi::Structure parse(const InputFile& file, InputContext& context) {
  const std::string name = file.path.string();
  const std::string content = plain_lines(uncompressed(file));
  if (content.find_first_not_of(" \t\r\n") == std::string::npos)
    reject("{} is empty: it has no atoms", name);
  try {
    Gaps gaps;
    gemmi::Structure parsed = is_mmcif(content)
                                  ? structure_of(parse_mmcif(content, name), name, gaps, context)
                                  : parse_pdb(content, name, gaps, context);
    gaps.report(name, context);
    return parsed;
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
      empty_model(cell_in_radians({cell.a, cell.b, cell.c, cell.alpha, cell.beta, cell.gamma}),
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
  const gemmi::Structure parsed = parse(file, context);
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
