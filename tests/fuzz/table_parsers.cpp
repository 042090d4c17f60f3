// The users of TextTable.
#include <fmt/ranges.h>

#include "experiment/nanobragg/materials.hpp"
#include "experiment/nanobragg/sources.hpp"
#include "experiment/nanobragg/unit_cell.hpp"
#include "experiment/structure/direct_sum_recipe.hpp"
#include "experiment/structure/hkl.hpp"
#include "tests/fuzz/parsers.hpp"

namespace braggbench::test {
namespace {

std::string hkl_values(const std::filesystem::path& path) {
  std::string values;
  for (const Reflection& reflection : read_hkl(read_file(path)))
    values += fmt::format("{} {}\n", reflection.index, reflection.amplitude);
  return values;
}

std::string index_values(const std::filesystem::path& path) {
  DirectSumRecipe recipe;
  recipe.generated_model.emplace().cell = {20, 30, 40, 1.5, 1.5, 1.5};
  recipe.index_file = path;
  InputContext context;
  return fmt::format("{}", build_direct_sum(recipe, context).sum.indices);
}

std::string matrix_values(const std::filesystem::path& path) {
  Recipe recipe;
  recipe.flags.crystal.matrix_file = path;
  InputContext context;
  const Matrix3d cell = orient_cell(recipe, context).reciprocal_per_A;
  return fmt::format("{}", fmt::join(cell.data(), cell.data() + cell.size(), " "));
}

std::string source_values(const std::filesystem::path& path) {
  Recipe recipe;
  recipe.flags.beam.source_file = path;
  InputContext context;
  std::string values;
  for (const ListedSource& source : list_sources(recipe, {}, context))
    values += fmt::format("{} {} {}\n", source.direction, source.weight, source.wavelength_A);
  return values;
}

std::string stol_values(const std::filesystem::path& path) {
  Layer layer;
  layer.material = path;
  layer.density_g_per_cm3 = layer.molecular_weight = 1;
  InputContext context;
  const ScatteringCurve curve = build_scatterer(layer, 1e-4, context).curve;
  return fmt::format("{} {}", curve.nodes_per_A, curve.amplitudes);
}

std::string ion_values(const std::filesystem::path& path) {
  AtomicModel model;
  model.species_for(20, 2);
  model.species_for(8, -1);
  InputContext context;
  assign_form_factors({path, {}, {}}, model.structure, context);
  return hash_of(bytes_of(model.structure.species));
}

}  // namespace

std::vector<Parser> table_parsers() {
  constexpr auto kTable = Parser::Format::table;
  return {{"hkl",
           kTable,
           {"-1 2 -3 45.5\n10 -100 12 1.25e+02\n",
            "h;k;l;F\n1;2;3;4,5 ! weak\n% none\n\"1\",\"2\",\"4\",\"1,250\"\n",
            "   1-100100012345.67\n", ",L,note,K,H,Fobs\n0,3,\"a, b\",2,1,4.5\n1,4,#N/A,2,1,7\n"},
           hkl_values},
          {"indices",
           kTable,
           {"0.5 -2.25 3.5\n10 -50 1.25e+02\n", "   1-100  1212345.6712345.67\n"},
           index_values},
          {"matrix",
           kTable,
           {"0.01 -0.002 0.003\n0.004 2.5e-02 -0.006\n-0.007 0.008 0.03\n"},
           matrix_values},
          {"sources",
           kTable,
           {"-10.5 0.25 0.5 0.75 1.5e-10\n-10 0 0.125 2.5 9.5e-11\n", "-10 0 0\n-10,1,0,2\n"},
           source_values},
          {"stol", kTable, {"0.0 2.57\n0.0365 2.58\n0.07 1.25e+02\n"}, stol_values},
          {"ions",
           kTable,
           {"Ca2+ 15.6 7.9 8.4 0.85 -0.0074 0.6 10.3 25.9 -1.48e+01\n"
            "O1- 4.19 1.63 1.52 -20.3 12.8 4.17 47.0 -0.014 21.9\n"},
           ion_values}};
}

}  // namespace braggbench::test
