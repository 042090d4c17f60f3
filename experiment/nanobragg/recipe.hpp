// All that describes one exposure: nanoBragg's flags, a model, and what only a case file can say.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/nanobragg/flags.hpp"
#include "experiment/structure/structure_recipe.hpp"
#include "model/experiment.h"

namespace braggbench {

// docs/simulate.md lists their differences.
enum class Model { physical, nanobragg, cctbx };

inline constexpr std::array<std::string_view, 3> kModelNames{"physical", "nanobragg", "cctbx"};

inline std::string_view name_of(Model model) {
  return kModelNames.at(static_cast<std::size_t>(model));
}

Model model_named(std::string_view name);

struct ListedSource {
  Triple direction{};
  double wavelength_A = 0;
  double weight = 1;
  std::string hkl_file;  // empty: the crystal's own amplitudes
};

// Seeded amplitudes, uniform in a range, in place of an hkl file.
struct GeneratedAmplitudes {
  std::uint64_t seed = 1;
  std::array<double, 2> range{10, 1000};
  // The least and greatest h, then k, then l. By default all that the detector sees.
  std::optional<std::array<int, 6>> box;
  bool per_wavelength = false;
};

struct GeneratedMask {
  std::uint64_t seed = 1;
  double masked_fraction = 0;
};

// A slab of liquid or gas across the beam.
struct Layer {
  std::string material;  // "water", "air" or a file of sin(theta) / lambda and F
  double volume_m3 = 0;  // or else:
  double thickness_m = 0;
  std::optional<double> density_g_per_cm3;
  std::optional<double> molecular_weight;
  double column_divisor = 1;  // 4 or 4 pi for tables against 4 sin(theta) / lambda or Q
};

struct Recipe {
  Model model = Model::physical;
  Flags flags;

  std::vector<bb_panel> panels;  // these replace the flags' detector; `normal` is left unset
  std::vector<ListedSource> sources;
  std::vector<double> mosaic_matrices;  // nine numbers each, by rows
  std::optional<std::array<double, 9>> reciprocal_rows_per_A;
  std::optional<GeneratedAmplitudes> amplitudes;
  std::optional<StructureRecipe> structure;  // a model to compute the amplitudes from
  bool anomalous_per_wavelength = false;     // with its f' and f'' at each source's energy
  std::optional<GeneratedMask> mask;
  std::vector<Layer> background;
  std::vector<std::string> mtz_columns;
  double spot_scale = 1;
  bool gauss_argchk = false;
  // Low enough that a skipped term would be below the least float32, for peaks up to 1e15 photons.
  double gauss_floor = 1e-60;

  // Whether it describes any Bragg scattering, and not only a background.
  [[nodiscard]] bool has_crystal() const {
    return flags.crystal.cell || !flags.crystal.matrix_file.empty() || reciprocal_rows_per_A ||
           !flags.crystal.hkl_file.empty() || flags.given.contains("-default_F") || amplitudes ||
           structure;
  }
};

}  // namespace braggbench
