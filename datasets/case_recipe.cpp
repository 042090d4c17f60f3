#include "datasets/case_recipe.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiment/nanobragg/materials.hpp"
#include "support/geometry.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

template <class T, std::size_t kCount>
std::array<T, kCount> array_of(const TomlSection& section, std::string_view key) {
  const std::vector<double> numbers = section.numbers(key, kCount);
  std::array<T, kCount> values{};
  std::transform(numbers.begin(), numbers.end(), values.begin(), [&](double number) {
    if (std::is_integral_v<T> && (number != std::floor(number) || std::abs(number) > 1e9)) {
      section.reject_key(key, "must hold whole numbers below 1e9");
    }
    return static_cast<T>(number);
  });
  return values;
}

Triple direction_of(const TomlSection& section, std::string_view key) {
  const Triple direction = array_of<double, 3>(section, key);
  if (!(to_vector(direction).norm() > 0)) section.reject_key(key, "has a length of 0");
  return direction;
}

bb_panel read_panel(const TomlSection& section) {
  section.allow_only({"origin_mm", "fast", "slow", "pixel_mm", "size"});
  section.require({"pixel_mm"});
  bb_panel panel{};
  store(to_vector(array_of<double, 3>(section, "origin_mm")) / 1000, panel.origin_m);
  store(to_vector(direction_of(section, "fast")), panel.fast);
  store(to_vector(direction_of(section, "slow")), panel.slow);
  panel.pixel_size_m = section.positive("pixel_mm").value_or(0) / 1000;
  const auto [fast_count, slow_count] = array_of<int, 2>(section, "size");
  if (std::min(fast_count, slow_count) < 1 ||
      std::max(fast_count, slow_count) > limits::kPixelsAlongPanel) {
    section.reject_key(
        "size", fmt::format("must be 1 to {:.0f} pixels each way", limits::kPixelsAlongPanel));
  }
  panel.fast_count = fast_count;
  panel.slow_count = slow_count;
  return panel;
}

ListedSource read_source(const TomlSection& section) {
  section.allow_only({"direction", "wavelength_A", "weight", "hkl"});
  section.require({"wavelength_A"});
  return {direction_of(section, "direction"), section.positive("wavelength_A").value_or(0),
          section.not_negative("weight").value_or(1), section.file_name("hkl")};
}

std::vector<double> read_mosaic_matrices(const TomlSection& file) {
  std::vector<double> numbers = file.numbers("mosaic_matrices", 9, true);
  for (std::size_t first = 0; first < numbers.size(); first += 9) {
    if (!Matrix3d(&numbers[first]).isUnitary(1e-2)) {
      file.reject_key("mosaic_matrices",
                      fmt::format("must be rotations; number {} is not", first / 9 + 1));
    }
  }
  return numbers;
}

GeneratedAmplitudes read_amplitudes(const TomlSection& section) {
  section.allow_only({"seed", "range", "box", "per_wavelength", "structure"});
  GeneratedAmplitudes amplitudes;
  amplitudes.seed = section.integer("seed", 1, 0);
  if (section.has("range")) amplitudes.range = array_of<double, 2>(section, "range");
  if (section.has("box")) amplitudes.box = array_of<int, 6>(section, "box");
  amplitudes.per_wavelength = section.boolean("per_wavelength");
  return amplitudes;
}

GeneratedMask read_mask(const TomlSection& section) {
  section.allow_only({"seed", "fraction"});
  section.require({"fraction"});
  const double fraction = section.not_negative("fraction").value_or(0);
  if (fraction >= 1) section.reject_key("fraction", "must be below 1");
  return {static_cast<std::uint64_t>(section.integer("seed", 1, 0)), fraction};
}

Layer read_layer(const TomlSection& section) {
  section.allow_only(
      {"material", "thickness_mm", "volume_mm3", "density_g_cm3", "molecular_weight", "abscissa"});
  section.require({"material"});
  if (section.has("thickness_mm") == section.has("volume_mm3")) {
    section.reject_key("thickness_mm", "or volume_mm3 must be given, and not both");
  }
  Layer layer;
  layer.material = section.text("material");
  if (!is_built_in_material(layer.material)) layer.material = section.file_name("material");
  layer.thickness_m = section.positive("thickness_mm").value_or(0) / 1000;
  layer.volume_m3 = section.positive("volume_mm3").value_or(0) / 1e9;
  layer.density_g_per_cm3 = section.positive("density_g_cm3");
  layer.molecular_weight = section.positive("molecular_weight");
  const std::string abscissa = section.text("abscissa", "stol");
  if (abscissa == "4stol" || abscissa == "Q") {
    layer.column_divisor = abscissa == "Q" ? 4 * std::numbers::pi : 4;
  } else if (abscissa != "stol") {
    section.reject_key("abscissa", "must be stol, 4stol or Q");
  }
  return layer;
}

}  // namespace

void read_flags(const TomlSection& file, Flags& flags) {
  const std::vector<std::string> words = file.words("flags");
  try {
    parse_flags(words, std::filesystem::absolute(file.path()).parent_path(), flags);
  } catch (const InputError& error) {
    file.reject_key("flags", fmt::format("are wrong: {}", error.what()));
  }
}

StructureRecipe read_structure_recipe(const TomlSection& section) {
  return {section.file_name("structure"),
          section.text("space_group"),
          {section.file_name("ions"), section.positive("energy_eV"), section.words("anomalous")}};
}

Recipe read_recipe(const Case& source) {
  const TomlSection& file = source.file;
  if (source.kernel != "simulation" && source.kernel != "background") {
    reject("{} is a {} case, which describes no image", source.name, source.kernel);
  }
  if (source.ready)
    reject("{} is a finished problem, not a description that flags can add to", source.name);
  source.allow_only({"model", "flags", "panels", "sources", "mosaic_matrices", "reciprocal_rows",
                     "structure_factors", "mask", "background", "base_photons", "mtz_columns",
                     "spot_scale", "gauss_argchk", "gauss_floor", "pulses"});
  Recipe recipe;
  const std::string model = file.text("model", "physical");
  if (std::find(kModelNames.begin(), kModelNames.end(), model) == kModelNames.end()) {
    file.reject_key("model", "must be physical, nanobragg or cctbx");
  }
  recipe.model = model_named(model);
  read_flags(file, recipe.flags);

  for (const TomlSection& panel : file.sections("panels"))
    recipe.panels.push_back(read_panel(panel));
  for (const TomlSection& listed : file.sections("sources"))
    recipe.sources.push_back(read_source(listed));
  for (const TomlSection& layer : file.sections("background"))
    recipe.background.push_back(read_layer(layer));
  if (file.has("mosaic_matrices")) recipe.mosaic_matrices = read_mosaic_matrices(file);
  if (file.has("reciprocal_rows"))
    recipe.reciprocal_rows_per_A = array_of<double, 9>(file, "reciprocal_rows");
  if (const auto section = file.section("structure_factors")) {
    if (section->has("structure")) {
      section->allow_only(
          {"structure", "space_group", "ions", "energy_eV", "anomalous", "per_wavelength"});
      recipe.structure = read_structure_recipe(*section);
      recipe.anomalous_per_wavelength = section->boolean("per_wavelength");
    } else {
      recipe.amplitudes = read_amplitudes(*section);
    }
  }
  // Only a campaign reads the values.
  if (const auto pulses = file.section("pulses")) pulses->allow_only({"bandwidth_eV", "jitter_eV"});
  if (const auto section = file.section("mask")) recipe.mask = read_mask(*section);
  recipe.mtz_columns = file.words("mtz_columns");
  recipe.spot_scale = file.positive("spot_scale").value_or(1);
  recipe.gauss_argchk = file.boolean("gauss_argchk");
  recipe.gauss_floor = file.not_negative("gauss_floor").value_or(recipe.gauss_floor);
  if (recipe.gauss_floor > 1e-16) file.reject_key("gauss_floor", "must be at most 1e-16");
  return recipe;
}

}  // namespace braggbench
