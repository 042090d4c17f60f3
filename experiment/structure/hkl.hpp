// Tables of structure factors in text, and in nanoBragg's binary dump.
#pragma once

#include <string>
#include <vector>

#include "model/simulation.hpp"
#include "support/files.hpp"

namespace braggbench {

struct Reflection {
  Miller index;
  double amplitude;
};

// A box from `low` to `high`, both included. `source` is named if it is too large.
StructureFactors filled_box(const Miller& low, const Miller& high, double amplitude,
                            const std::string& source);

// The bounding box of a non-empty list. A later duplicate wins.
StructureFactors tabulate(const std::vector<Reflection>& reflections, double default_amplitude,
                          const std::string& source);

std::vector<Reflection> read_hkl(const InputFile& file);
std::string encode_hkl(const StructureFactors& table);

StructureFactors read_dump(const InputFile& file);
std::string encode_dump(const StructureFactors& table);

// Calls visit(index) for all indices of a table, in the order of its amplitudes.
template <class Visit>
void for_each_index(const StructureFactors& table, Visit visit) {
  for (int h = 0; h < table.count[0]; ++h) {
    for (int k = 0; k < table.count[1]; ++k) {
      for (int l = 0; l < table.count[2]; ++l) {
        visit(Miller{table.first[0] + h, table.first[1] + k, table.first[2] + l});
      }
    }
  }
}

}  // namespace braggbench
