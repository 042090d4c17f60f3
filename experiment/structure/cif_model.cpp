// The atoms of an mmCIF file, or of a small molecule's core CIF.
#include <algorithm>
#include <cctype>
#include <numbers>
#include <set>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "experiment/structure/coordinates.hpp"
#include "experiment/structure/space_group.hpp"
#include "formats/text/cif_blocks.hpp"
#include "formats/text/text_table.hpp"
#include "support/units.hpp"

namespace braggbench {
namespace {

constexpr double kBOverU = 8 * std::numbers::pi * std::numbers::pi;

// The values of one tag. Where the tag is absent, all are empty.
class CifColumn {
 public:
  // It takes the first of the tags that has any value.
  CifColumn(const CifBlock& block, std::initializer_list<std::string> tags, std::string file_name)
      : file_name_(std::move(file_name)) {
    for (const std::string& tag : tags) {
      const auto found = block.columns.find(tag);
      if (found == block.columns.end()) continue;
      const std::vector<std::string>& values = found->second;
      if (std::all_of(values.begin(), values.end(), std::mem_fn(&std::string::empty))) continue;
      tag_ = tag;
      values_ = values;
      return;
    }
  }

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] std::string text(std::size_t row = 0) const {
    return row < size() ? values_[row] : "";
  }

  // 1.234(5) is a number with its uncertainty.
  [[nodiscard]] std::optional<double> number(std::size_t row = 0) const {
    const std::string value = text(row);
    if (value.empty()) return std::nullopt;
    const std::optional<double> parsed =
        parse_number(value.ends_with(')') ? value.substr(0, value.find('(')) : value);
    if (!parsed || !std::isfinite(*parsed))
      reject("{}: {} has {:.40}, which is not a number", file_name_, tag_, value);
    return parsed;
  }

 private:
  std::string file_name_;
  std::string tag_;
  std::span<const std::string> values_;
};

class CifReader {
 public:
  CifReader(const CifBlock& block, std::string file_name)
      : block_(block), file_name_(std::move(file_name)) {}

  Coordinates read() {
    read_cell_and_symmetry();
    found_.has_chemical_occupancies = block_.columns.contains("_atom_site_label");
    read_sites();
    if (found_.has_chemical_occupancies) {
      read_core_tensors();
    } else {
      read_mmcif_tensors();
      read_matrices();
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] CifColumn column(std::initializer_list<std::string> tags) const {
    return {block_, tags, file_name_};
  }

  void read_cell_and_symmetry() {
    if (column({"_cell_length_a"}).number()) {
      std::array<double, 6> cell{};
      std::size_t n = 0;
      for (const std::string name :
           {"length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"}) {
        const std::optional<double> value = column({"_cell_" + name}).number();
        if (!value && n < 3) reject("{} lacks the cell's {}", file_name_, name);
        cell.at(n++) = value.value_or(90);  // the dictionary's default for an angle
      }
      found_.cell = cell_in_radians(cell);
    }
    StatedSymmetry& symmetry = found_.symmetry;
    symmetry.name = column({"_symmetry_space_group_name_h-m", "_space_group_name_h-m_alt",
                            "_space_group_it_number", "_symmetry_int_tables_number"})
                        .text();
    const std::string origin = column({"_space_group_it_coordinate_system_code"}).text();
    if ((origin == "1" || origin == "2") && symmetry.name.find(':') == std::string::npos)
      symmetry.origin_choice = origin.front();
    symmetry.hall = column({"_space_group_name_hall", "_symmetry_space_group_name_hall"}).text();
    const CifColumn operators =
        column({"_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"});
    for (std::size_t row = 0; row < operators.size(); ++row)
      symmetry.operators.push_back(operators.text(row));
  }

  [[nodiscard]] Matrix3d to_cartesian() const {
    if (!found_.cell) reject("{} has no unit cell (CRYST1 or _cell)", file_name_);
    return orthogonalising_matrix(*found_.cell, file_name_);
  }

  void read_sites() {
    const bool is_core = found_.has_chemical_occupancies;
    is_fractional_ = column({"_atom_site_fract_x"}).size() > 0 &&
                     (is_core || column({"_atom_site_cartn_x"}).size() == 0);
    const std::string frame = is_fractional_ ? "_atom_site_fract_" : "_atom_site_cartn_";
    const std::array axes{column({frame + "x"}), column({frame + "y"}), column({frame + "z"})};
    const Matrix3d to_A = is_fractional_ ? to_cartesian() : Matrix3d::Identity();
    const CifColumn ids = column({"_atom_site_label", "_atom_site_id"});
    const CifColumn names =
        column({"_atom_site_label", "_atom_site_label_atom_id", "_atom_site_auth_atom_id"});
    const CifColumn residues = column({"_atom_site_label_comp_id", "_atom_site_auth_comp_id"});
    const CifColumn symbols = column({"_atom_site_type_symbol"});
    const CifColumn charges = column({"_atom_site_pdbx_formal_charge"});
    const CifColumn occupancies = column({"_atom_site_occupancy"});
    const CifColumn b_A2 = column({"_atom_site_b_iso_or_equiv"});
    const CifColumn u_A2 = column({"_atom_site_u_iso_or_equiv"});
    const CifColumn orders = column({"_atom_site_site_symmetry_order"});
    const CifColumn flags = column({"_atom_site_calc_flag"});
    const CifColumn models = column({"_atom_site_pdbx_pdb_model_num"});

    std::set<std::string> model_names;
    for (std::size_t row = 0; row < axes[0].size(); ++row) {
      model_names.insert(models.text(row));
      if (models.text(row) != models.text(0) || flags.text(row) == "dum") continue;
      Site site;
      site.label = is_core || names.size() == 0
                       ? ids.text(row)
                       : fmt::format("{} {}", ids.text(row), names.text(row));
      for (int axis = 0; axis < 3; ++axis) {
        const std::optional<double> value = axes.at(axis).number(row);
        if (!value) reject("{}: atom {} has no position", file_name_, site.label);
        site.position_A[axis] = *value;
      }
      site.position_A = to_A * site.position_A;
      site.ion = symbols.text(row).empty()
                     ? ion_from_name(site, names.text(row), residues.text(row))
                     : ion_of_symbol(symbols.text(row));
      if (const double charge = charges.number(row).value_or(0); charge != 0)
        site.ion.charge = static_cast<int>(std::clamp(charge, -9.0, 9.0));
      site.occupancy = occupancies.number(row);
      site.b_A2 = b_A2.number(row);
      if (const std::optional<double> u = u_A2.number(row); u && site.b_A2.value_or(0) == 0)
        site.b_A2 = kBOverU * *u;
      site.symmetry_order = orders.number(row);
      site_of_id_.emplace(ids.text(row), found_.sites.size());
      site_of_row_.emplace(row, found_.sites.size());
      found_.sites.push_back(std::move(site));
    }
    found_.model_count = model_names.size();
  }

  Ion ion_from_name(const Site& site, const std::string& name, const std::string& residue) {
    ++found_.elements_from_names;
    if (const int element = element_from_name(name, residue, false); element != 0)
      return {element, 0};
    reject("{}: atom {} has no _atom_site.type_symbol, and its name does not settle its element",
           file_name_, site.label);
  }

  // The tags are `pattern` with each pair of axes. U is `to_u` T `to_u`^T for the tensor T there.
  // Without `id_tag` the rows are those of the atoms.
  void read_tensors(const std::string& pattern, const Matrix3d& to_u, const std::string& id_tag) {
    std::vector<CifColumn> parts;
    for (const auto& [i, j] : {std::pair{1, 1}, {2, 2}, {3, 3}, {1, 2}, {1, 3}, {2, 3}})
      parts.push_back(column({fmt::format(fmt::runtime(pattern), i, j)}));
    const CifColumn ids = column({id_tag});
    for (std::size_t row = 0; row < parts.front().size(); ++row) {
      if (!parts.front().number(row)) continue;
      if (!id_tag.empty() && (ids.text(row).empty() || site_of_id_.contains("")))
        reject("{}: a displacement tensor has no id that leads to its atom", file_name_);
      const auto by_id = site_of_id_.find(ids.text(row));
      if (found_.has_chemical_occupancies && !id_tag.empty() && by_id == site_of_id_.end())
        reject("{} has a displacement tensor for {:.40}, but no atom of that label", file_name_,
               ids.text(row));
      if (id_tag.empty() ? !site_of_row_.contains(row) : by_id == site_of_id_.end()) continue;
      Site& site = found_.sites[id_tag.empty() ? site_of_row_.at(row) : by_id->second];
      std::array<double, 6> values{};
      for (std::size_t n = 0; n < values.size(); ++n) {
        const std::optional<double> value = parts[n].number(row);
        if (!value)
          reject("{}: the displacement tensor of atom {} lacks an element", file_name_, site.label);
        values[n] = *value;
      }
      if (!site.u_A2) site.u_A2 = to_u * symmetric_tensor(values) * to_u.transpose();
    }
  }

  void read_mmcif_tensors() {
    const Matrix3d same = Matrix3d::Identity();
    const Matrix3d from_b = same / std::sqrt(kBOverU);
    read_tensors("_atom_site_anisotrop_u[{}][{}]", same, "_atom_site_anisotrop_id");
    read_tensors("_atom_site_anisotrop_b[{}][{}]", from_b, "_atom_site_anisotrop_id");
    read_tensors("_atom_site_aniso_u[{}][{}]", same, "");
    read_tensors("_atom_site_aniso_b[{}][{}]", from_b, "");
  }

  // The exponent is -2 pi^2 sum(U_ij h_i h_j a*_i a*_j), or -sum(beta_ij h_i h_j).
  void read_core_tensors() {
    const Matrix3d axes_A = to_cartesian();
    const Matrix3d from_u = axes_A * axes_A.inverse().rowwise().norm().asDiagonal();
    const std::string id_tag =
        block_.columns.contains("_atom_site_aniso_label") ? "_atom_site_aniso_label" : "";
    read_tensors("_atom_site_aniso_u_{}{}", from_u, id_tag);
    read_tensors("_atom_site_aniso_b_{}{}", from_u / std::sqrt(kBOverU), id_tag);
    read_tensors("_atom_site_aniso_beta_{}{}", axes_A / std::sqrt(kBOverU / 4), id_tag);
  }

  [[nodiscard]] Eigen::Affine3d motion(const std::string& prefix, std::size_t row) const {
    Eigen::Affine3d read = Eigen::Affine3d::Identity();
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j)
        read(i, j) =
            column({fmt::format("{}matrix[{}][{}]", prefix, i + 1, j + 1)}).number(row).value_or(0);
      read(i, 3) = column({fmt::format("{}vector[{}]", prefix, i + 1)}).number(row).value_or(0);
    }
    return read;
  }

  void read_matrices() {
    if (!is_fractional_) found_.to_fractional = motion("_atom_sites_fract_transf_", 0);
    const CifColumn codes = column({"_struct_ncs_oper_code"});
    const std::size_t count = column({"_struct_ncs_oper_matrix[1][1]"}).size();
    for (std::size_t row = 0; row < count; ++row) {
      if (codes.text(row) != "given")
        found_.copies[fmt::format("{:3}", row + 1)] = motion("_struct_ncs_oper_", row);
    }
  }

  const CifBlock& block_;
  std::string file_name_;
  Coordinates found_;
  bool is_fractional_ = false;
  std::unordered_map<std::string, std::size_t> site_of_id_;
  std::unordered_map<std::size_t, std::size_t> site_of_row_;
};

// A file that people have edited may have fewer atoms than it counts, but then it still ends as it
// did. The wwPDB and most programs close each category with a line of '#'.
void refuse_cut_cif(const std::string& text, const CifBlock& last_block, std::size_t atom_count,
                    const std::string& file_name) {
  const std::size_t last_line = text.rfind('\n', text.find_last_not_of(" \t\n")) + 1;
  if (!last_block.last_tag.starts_with("_atom_site_") || text[last_line] == '#') return;
  const auto counted = [&](const char* tag) {
    return CifColumn(last_block, {tag}, file_name).number().value_or(0);
  };
  const auto residues = last_block.columns.find("_atom_site_label_comp_id");
  const bool may_have_lost_its_waters =
      residues != last_block.columns.end() &&
      std::find(residues->second.begin(), residues->second.end(), "HOH") == residues->second.end();
  const double stated = counted("_refine_hist_number_atoms_total");
  const double spared = may_have_lost_its_waters ? counted("_refine_hist_number_atoms_solvent") : 0;
  if (stated - spared > static_cast<double>(atom_count)) {
    reject(
        "{} is cut short: it stops after {} of the {} atoms that _refine_hist counts. If it is "
        "whole, add a last line with a #",
        file_name, atom_count, stated);
  }
  const std::size_t last_loop = text.rfind("\nloop_");
  const bool closes_categories = last_loop != std::string::npos && last_loop > 0 &&
                                 text[text.rfind('\n', last_loop - 1) + 1] == '#';
  if (closes_categories && last_block.columns.contains("_pdbx_database_status_status_code"))
    reject("{} is cut short: its last table lacks the closing # of a wwPDB entry", file_name);
}

}  // namespace

bool is_cif(const std::string& text) {
  std::istringstream words(text);
  for (std::string word; words >> word; std::getline(words, word)) {
    if (word.starts_with('#')) continue;
    std::transform(word.begin(), word.end(), word.begin(),
                   [](unsigned char letter) { return std::tolower(letter); });
    return word.starts_with("data_") || word == "global_";
  }
  return false;
}

Coordinates read_cif(const std::string& text, const std::string& file_name) {
  std::vector<CifBlock> blocks;
  try {
    blocks = parse_cif(text, file_name);
  } catch (const std::exception& error) {
    reject("{} is cut short, or not a readable CIF file: {}", file_name, error.what());
  }
  const auto has_atoms = [](const CifBlock& block) {
    return block.columns.contains("_atom_site_cartn_x") ||
           block.columns.contains("_atom_site_fract_x");
  };
  const auto first = std::find_if(blocks.begin(), blocks.end(), has_atoms);
  if (first == blocks.end()) return {};
  Coordinates found = CifReader(*first, file_name).read();
  if (first + 1 == blocks.end() && found.model_count == 1)
    refuse_cut_cif(text, *first, found.sites.size(), file_name);
  found.model_count += std::count_if(first + 1, blocks.end(), has_atoms);
  return found;
}

}  // namespace braggbench
