#include "datasets/frame_recipe.hpp"

#include <cmath>
#include <numbers>

#include "support/limits.hpp"

namespace braggbench {
namespace {

constexpr auto kLongestSide = static_cast<std::int64_t>(limits::kPixelsAlongPanel);

double number_within(const TomlSection& section, std::string_view key, double fallback,
                     double least, double most) {
  const double number = section.has(key) ? section.numbers(key, 1)[0] : fallback;
  if (number < least || number > most) {
    section.reject_key(key, fmt::format("must be from {} to {}", least, most));
  }
  return number;
}

PlanePoint pair_within(const TomlSection& section, std::string_view key, PlanePoint fallback,
                       double least, double most) {
  if (!section.has(key)) return fallback;
  const std::vector<double> pair = section.numbers(key, 2);
  if (std::min(pair[0], pair[1]) < least || std::max(pair[0], pair[1]) > most) {
    section.reject_key(key, fmt::format("must hold numbers from {} to {}", least, most));
  }
  return {pair[0], pair[1]};
}

template <class Integer>
std::vector<Integer> as_integers(const TomlSection& section, std::string_view key,
                                 const std::vector<double>& numbers, std::int64_t least,
                                 std::int64_t most) {
  std::vector<Integer> integers;
  for (const double number : numbers) {
    if (number < least || number > most || number != std::floor(number)) {
      section.reject_key(key, fmt::format("must hold whole numbers from {} to {}", least, most));
    }
    integers.push_back(static_cast<Integer>(number));
  }
  return integers;
}

std::vector<PixelCounts> pixel_counts(const TomlSection& section, std::string_view key,
                                      std::int64_t least, bool repeated = false) {
  const auto counts = as_integers<std::uint32_t>(section, key, section.numbers(key, 2, repeated),
                                                 least, kLongestSide);
  std::vector<PixelCounts> pairs;
  for (std::size_t n = 0; n < counts.size(); n += 2) pairs.push_back({counts[n], counts[n + 1]});
  return pairs;
}

void read_pixel_values(const TomlSection& section, DetectorRecipe& detector) {
  detector.bad_fraction = number_within(section, "bad_fraction", 0, 0, 1);
  detector.masked_fraction = number_within(section, "masked_fraction", 0, 0, 1);
  detector.hot_fraction = number_within(section, "hot_fraction", 0, 0, 1);
  if (section.has("hot_values")) {
    detector.hot_values = as_integers<std::int32_t>(
        section, "hot_values", section.numbers("hot_values", 1, true), INT32_MIN, INT32_MAX);
  }
  if (section.has("trusted_range")) {
    const auto range =
        as_integers<std::int32_t>(section, "trusted_range", section.numbers("trusted_range", 2),
                                  limits::kLeastTrusted, INT32_MAX);
    if (range[0] > range[1]) section.reject_key("trusted_range", "must give its lower end first");
    detector.least_trusted = range[0];
    detector.most_trusted = range[1];
  }
  detector.pedestal = section.not_negative("pedestal").value_or(0);
  detector.read_noise = section.not_negative("read_noise").value_or(0);
}

DetectorRecipe read_detector(const TomlSection& section) {
  section.allow_only({"size", "panels", "pixel_aspect", "misalignment_deg", "module_size",
                      "module_gap", "bad_fraction", "masked_fraction", "hot_fraction", "hot_values",
                      "trusted_range", "pedestal", "read_noise"});
  DetectorRecipe detector;
  detector.sizes = pixel_counts(section, "size", 1, true);
  detector.panel_count = section.integer("panels", std::ssize(detector.sizes), 1,
                                         static_cast<std::int64_t>(limits::kPanels));
  detector.pixel_aspect = number_within(section, "pixel_aspect", 1, 0.5, 2);
  detector.misalignment_rad =
      number_within(section, "misalignment_deg", 0, 0, 10) * std::numbers::pi / 180;
  if (section.has("module_size") || section.has("module_gap")) {
    detector.module_size = pixel_counts(section, "module_size", 1)[0];
    detector.module_gap = pixel_counts(section, "module_gap", 0)[0];
  }
  read_pixel_values(section, detector);
  return detector;
}

LatticeRecipe read_lattices(const TomlSection& section) {
  section.allow_only({"count", "blank", "spacing", "photons", "falloff", "sigma", "shift",
                      "scatter", "rocking_sigma", "period", "first_spacing", "radial", "widening"});
  LatticeRecipe lattices;
  lattices.count = section.integer("count", lattices.count, 0, 1000);
  lattices.blank_count = section.integer("blank", 0, 0, lattices.count);
  lattices.spacing = number_within(section, "spacing", lattices.spacing, 1, kLongestSide);
  if (section.has("first_spacing"))
    lattices.first_spacing = number_within(section, "first_spacing", 0, 1, kLongestSide);
  lattices.photons = section.not_negative("photons").value_or(lattices.photons);
  lattices.falloff = section.not_negative("falloff").value_or(lattices.falloff);
  lattices.sigma = pair_within(section, "sigma", lattices.sigma, 0.01, 20);
  lattices.is_radial = section.boolean("radial");
  lattices.widening = number_within(section, "widening", 1, 1, 10);
  lattices.shift = pair_within(section, "shift", lattices.shift, -10, 10);
  lattices.scatter = number_within(section, "scatter", lattices.scatter, 0, 3);
  lattices.rocking_sigma_frames =
      number_within(section, "rocking_sigma", lattices.rocking_sigma_frames, 0.01, 20);
  lattices.period_frames = number_within(section, "period", lattices.period_frames, 1, 1e6);
  return lattices;
}

Ring read_ring(const TomlSection& section) {
  section.allow_only({"centre", "radius", "sigma", "photons"});
  section.require({"photons"});
  return {pair_within(section, "centre", {}, -1e9, 1e9), section.not_negative("radius").value_or(0),
          section.positive("sigma").value_or(1), *section.positive("photons")};
}

}  // namespace

std::vector<std::string> frame_recipe_keys() {
  return {"seed", "frames", "sweep", "gain", "background", "detector", "lattices", "rings"};
}

FrameRecipe read_frame_recipe(const TomlSection& file) {
  file.require({"detector"});
  FrameRecipe recipe;
  recipe.seed = file.integer("seed", 1, 0);
  recipe.frame_count = file.integer("frames", 1, 1, 100000);
  recipe.is_sweep = file.boolean("sweep");
  recipe.background_photons = file.not_negative("background").value_or(recipe.background_photons);
  recipe.detector = read_detector(*file.section("detector"));
  recipe.detector.gain = file.positive("gain").value_or(1);
  if (const auto lattices = file.section("lattices")) recipe.lattices = read_lattices(*lattices);
  for (const TomlSection& ring : file.sections("rings")) recipe.rings.push_back(read_ring(ring));
  return recipe;
}

}  // namespace braggbench
