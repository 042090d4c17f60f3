#include "formats/text/cif_blocks.hpp"

#include <algorithm>

#include <gemmi/cif.hpp>

namespace braggbench {

std::vector<CifBlock> parse_cif(const std::string& text, const std::string& file_name) {
  namespace cif = gemmi::cif;
  const cif::Document document = cif::read_memory(text.data(), text.size(), file_name.c_str());
  std::vector<CifBlock> blocks;
  for (const cif::Block& parsed : document.blocks) {
    CifBlock& block = blocks.emplace_back();
    const auto column_of = [&](const std::string& tag) -> std::vector<std::string>& {
      block.last_tag = gemmi::to_lower(tag);
      std::replace(block.last_tag.begin(), block.last_tag.end(), '.', '_');
      return block.columns[block.last_tag] = {};
    };
    for (const cif::Item& item : parsed.items) {
      if (item.type == cif::ItemType::Pair)
        column_of(item.pair[0]).push_back(cif::as_string(item.pair[1]));
      if (item.type != cif::ItemType::Loop) continue;
      const cif::Loop& loop = item.loop;
      for (std::size_t tag = 0; tag < loop.tags.size(); ++tag) {
        std::vector<std::string>& column = column_of(loop.tags[tag]);
        for (std::size_t n = tag; n < loop.values.size(); n += loop.tags.size())
          column.push_back(cif::as_string(loop.values[n]));
      }
    }
  }
  return blocks;
}

}  // namespace braggbench
