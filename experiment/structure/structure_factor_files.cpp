#include "experiment/structure/structure_factor_files.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include <fmt/format.h>
#define GEMMI_WRITE_IMPLEMENTATION
#define USE_STD_SNPRINTF
#include <gemmi/mtz.hpp>

#include "experiment/nanobragg/nexus.hpp"
#include "experiment/structure/space_group.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/images/panel_stack.hpp"

namespace braggbench {
namespace {

constexpr std::int32_t kFactorFileVersion = 1;

bool are_whole(const std::vector<std::array<double, 3>>& triples) {
  return std::all_of(triples.begin(), triples.end(), [](const auto& triple) {
    return to_vector(triple) == Vector3d(to_vector(triple).array().round());
  });
}

Miller to_miller(const FractionalIndex& index) {
  return {static_cast<int>(index[0]), static_cast<int>(index[1]), static_cast<int>(index[2])};
}

}  // namespace

bool has_whole_indices(const DirectSum& sum) { return are_whole(sum.indices); }

bool keeps_symmetry(const DirectSum& sum) { return are_whole(sum.cell_shifts); }

std::vector<Reflection> p1_amplitudes(const DirectSum& sum, ComplexFactors factors) {
  std::vector<Reflection> given;
  given.reserve(factors.size());
  for (std::size_t n = 0; n < factors.size(); ++n)
    given.push_back({to_miller(sum.indices[n]), std::abs(factors[n])});
  if (keeps_symmetry(sum)) return expand_to_p1(sum.structure, given);
  Structure triclinic;  // Friedel's law outlives any displacement
  triclinic.species = sum.structure.species;
  return expand_to_p1(triclinic, given);
}

std::string encode_factors_tsv(const DirectSum& sum, ComplexFactors factors) {
  std::string text = "h\tk\tl\tre\tim\n";
  for (std::size_t n = 0; n < factors.size(); ++n) {
    const FractionalIndex& index = sum.indices[n];
    fmt::format_to(std::back_inserter(text), "{}\t{}\t{}\t{}\t{}\n", index[0], index[1], index[2],
                   factors[n].real(), factors[n].imag());
  }
  return text;
}

std::string encode_factors_hkl(const DirectSum& sum, ComplexFactors factors) {
  std::vector<Reflection> reflections = p1_amplitudes(sum, factors);
  // Of equal indices the last is kept.
  std::reverse(reflections.begin(), reflections.end());
  std::stable_sort(reflections.begin(), reflections.end(),
                   [](const auto& a, const auto& b) { return a.index < b.index; });
  const auto end = std::unique(reflections.begin(), reflections.end(),
                               [](const auto& a, const auto& b) { return a.index == b.index; });
  std::string text;
  std::for_each(reflections.begin(), end, [&](const Reflection& reflection) {
    const Miller& index = reflection.index;
    fmt::format_to(std::back_inserter(text), "{} {} {} {:.10g}\n", index[0], index[1], index[2],
                   reflection.amplitude);
  });
  return text;
}

std::string encode_factors_hdf5(const DirectSumInput& input, ComplexFactors factors,
                                std::span<const double> photons) {
  const hdf5::MemoryFile file;
  file.set(kNexusVersionAttribute, &kFactorFileVersion, {})
      .set("creator", "braggbench")
      .set("space_group", input.space_group);
  file.add("cell", cell_in_degrees(input.cell).data(), {6});
  file.add("indices", input.sum.indices.front().data(), {factors.size(), 3});
  file.add("structure_factors", reinterpret_cast<const double*>(factors.data()),
           {factors.size(), 2});
  if (input.fringes) {
    const PanelStack stack(input.fringes->detector);
    file.add("photons", photons.data(), {stack.height(), stack.width()});
  }
  return file.bytes();
}

std::string encode_factors_mtz(const DirectSumInput& input, ComplexFactors factors) {
  const bool symmetric = keeps_symmetry(input.sum);
  const bool paired = !obeys_friedel(input.sum.structure);
  gemmi::Mtz mtz(true);
  mtz.title = "Calculated by braggbench";
  mtz.spacegroup = gemmi::find_spacegroup_by_name(symmetric ? input.space_group : "P 1");
  const std::array<double, 6> cell = cell_in_degrees(input.cell);
  mtz.add_dataset("calculated");
  mtz.set_cell_for_all(gemmi::UnitCell(cell[0], cell[1], cell[2], cell[3], cell[4], cell[5]));
  for (const std::string suffix : paired ? std::vector{"(+)", "(-)"} : std::vector{""}) {
    mtz.add_column("FC" + suffix, paired ? 'G' : 'F', -1, -1, false);
    mtz.add_column("PHIC" + suffix, 'P', -1, -1, false);
  }

  // With f'', an index and its opposite share a row.
  std::vector<float> rows;
  std::map<Miller, std::size_t> row_starts;
  for (std::size_t n = 0; n < factors.size(); ++n) {
    const Miller index = to_miller(input.sum.indices[n]);
    if (row_starts.contains(index)) continue;
    const auto opposite =
        paired ? row_starts.find({-index[0], -index[1], -index[2]}) : row_starts.end();
    std::size_t column = rows.size() + 3;
    if (opposite == row_starts.end()) {
      row_starts[index] = rows.size();
      rows.insert(rows.end(), index.begin(), index.end());
      rows.resize(rows.size() + mtz.columns.size() - 3, NAN);
    } else {
      column = opposite->second + 5;
    }
    rows[column] = static_cast<float>(std::abs(factors[n]));
    rows[column + 1] = static_cast<float>(std::arg(factors[n]) * kDegreesPerRadian);
  }
  mtz.set_data(rows.data(), rows.size());
  std::string bytes;
  mtz.write_to_string(bytes);
  return bytes;
}

}  // namespace braggbench
