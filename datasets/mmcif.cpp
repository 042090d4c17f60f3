#include "datasets/mmcif.hpp"

#include <cmath>
#include <utility>

#include <gemmi/mmread.hpp>
#include <gemmi/numb.hpp>

namespace braggbench {
namespace {

std::size_t fill_gaps(gemmi::cif::Block& block, const std::string& tag, const char* filling) {
  std::size_t count = 0;
  for (std::string& value : block.find_values(tag)) {
    if (gemmi::cif::is_null(value)) {
      value = filling;
      ++count;
    } else if (std::isnan(gemmi::cif::as_number(value))) {
      gemmi::fail(tag + " has " + value + ", which is not a number");
    }
  }
  return count;
}

}  // namespace

bool is_mmcif(const std::string& content) {
  return gemmi::coor_format_from_content(content.data(), content.data() + content.size()) ==
         gemmi::CoorFormat::Mmcif;
}

MmcifModel parse_mmcif(const std::string& content, const std::string& name) {
  gemmi::cif::Document document =
      gemmi::cif::read_memory(content.data(), content.size(), name.c_str());
  gemmi::cif::Block& block = document.blocks.at(0);
  if (block.has_tag("_atom_site.Cartn_x")) {
    // Without any one of these gemmi finds no atoms.
    for (const char* column : {"id", "type_symbol", "label_alt_id", "label_asym_id", "auth_seq_id",
                               "occupancy", "B_iso_or_equiv"}) {
      const std::string tag = std::string("_atom_site.") + column;
      if (!block.has_tag(tag)) gemmi::fail("it lacks " + tag);
    }
  }
  MmcifModel model;
  model.missing_occupancies = fill_gaps(block, "_atom_site.occupancy", "1");
  model.missing_b_factors = fill_gaps(block, "_atom_site.B_iso_or_equiv", "0");
  if (!block.has_tag("_atom_site_anisotrop.U[1][1]")) {
    for (const char* tag :
         {"_atom_site_anisotrop.B[1][1]", "_atom_site.aniso_U[1][1]", "_atom_site.aniso_B[1][1]"}) {
      if (block.has_tag(tag)) model.ignored_tensor_tags.emplace_back(tag);
    }
  }
  const std::string symbol = gemmi::cif::as_string(block.find_value("_space_group.name_H-M_alt"));
  // NOLINTNEXTLINE(performance-move-const-arg): gemmi 0.5 borrows the document, and 0.7 takes it
  model.structure = gemmi::make_structure(std::move(document));
  if (model.structure.spacegroup_hm.empty()) model.structure.spacegroup_hm = symbol;
  return model;
}

}  // namespace braggbench
