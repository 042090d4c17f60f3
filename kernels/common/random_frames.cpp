#include <algorithm>

#include "datasets/generated_frames.hpp"
#include "kernels/common/frames.hpp"
#include "support/limits.hpp"

namespace braggbench::random {
namespace {

constexpr std::uint32_t kMostFramePixels = 80000;  // in all frames together

void draw_panel_sizes(Draws& draws, std::uint32_t most_pixels, DetectorRecipe& detector) {
  detector.panel_count = draws.chance(0.55) ? 1 : draws.integer(2, 5);
  const std::uint32_t panel_pixels = most_pixels / detector.panel_count;
  for (std::uint32_t n = 0; n < detector.panel_count; ++n) {
    // Most panels must be large enough for a spot and its background.
    const std::uint32_t least = draws.chance(0.15) ? 0 : 28;
    const std::uint32_t fast = least + draws.count(std::min(panel_pixels / 32 - least, 300U));
    const std::uint32_t slow = least + draws.count(std::min(panel_pixels / fast - least, 300U));
    detector.sizes.push_back({fast, slow});
  }
}

void draw_pixel_faults(Draws& draws, DetectorRecipe& detector) {
  const auto rare_share = [&] { return draws.chance(0.7) ? 0 : draws.magnitude(1e-4, 0.1); };
  detector.bad_fraction = rare_share();
  detector.masked_fraction = rare_share();
  detector.hot_fraction = rare_share();
  if (draws.chance(0.2)) {
    detector.module_size = {draws.integer(9, 70), draws.integer(9, 70)};
    detector.module_gap = {draws.integer(0, 7), draws.integer(0, 7)};
  }
  if (draws.chance(0.2)) {
    detector.pedestal = draws.between(0, 8);
    detector.read_noise = draws.between(0, 3);
    detector.least_trusted = draws.one_of({-3, limits::kLeastTrusted});
  }
  detector.most_trusted = draws.one_of({150, 65535, (1 << 20) - 1, INT32_MAX});
  // On and beside the ends of the trusted range, and where pixels leave a window's sums.
  detector.hot_values = {detector.least_trusted, detector.least_trusted - 1,
                         detector.most_trusted,  detector.most_trusted - 1,
                         (1 << 24) - 1,          1 << 24};
  detector.hot_values.resize(draws.integer(1, 6));
}

LatticeRecipe draw_lattices(Draws& draws) {
  LatticeRecipe lattices;
  lattices.count = draws.one_of({1, 1, 1, 2, 2, 3, 0});
  lattices.blank_count = lattices.count > 1 && draws.chance(0.2) ? 1 : 0;
  lattices.spacing = draws.magnitude(12, 45);
  lattices.photons = draws.magnitude(100, draws.one_of({1e4, 1e4, 1e9}));
  lattices.falloff = draws.between(0, 4);
  lattices.sigma = {draws.magnitude(0.4, 2), draws.magnitude(0.4, 2)};
  lattices.shift = {draws.within(1.5), draws.within(1.5)};
  lattices.scatter = draws.one_of({0.0, 0.1, 0.6});
  lattices.rocking_sigma_frames = draws.magnitude(0.1, 1.5);
  lattices.period_frames = draws.between(6, 25);
  return lattices;
}

FrameRecipe draw_frame_recipe(Draws& draws) {
  FrameRecipe recipe;
  recipe.seed = draws.integer(0, UINT32_MAX);
  recipe.frame_count = draws.count(12);
  recipe.is_sweep = draws.chance(0.45);
  recipe.background_photons = draws.chance(0.1) ? 0 : draws.magnitude(0.01, 300);
  DetectorRecipe& detector = recipe.detector;
  draw_panel_sizes(draws, kMostFramePixels / recipe.frame_count, detector);
  if (draws.chance(0.3)) detector.pixel_aspect = draws.magnitude(0.7, 1.4);
  if (draws.chance(0.5)) detector.misalignment_rad = draws.between(0, 0.1);
  if (draws.chance(0.4)) detector.gain = draws.magnitude(0.3, 20);
  draw_pixel_faults(draws, detector);
  recipe.lattices = draw_lattices(draws);
  if (draws.chance(0.15)) {
    recipe.rings.push_back({{draws.within(30), draws.within(30)},
                            draws.between(0, 60),
                            draws.magnitude(0.6, 6),
                            draws.magnitude(5, 1e5)});
  }
  return recipe;
}

SpotCriteria draw_criteria(Draws& draws, double gain) {
  SpotCriteria criteria;
  criteria.gain = gain;
  if (draws.chance(0.5)) return criteria;
  // With whole numbers, and with 0, the two sides of a threshold are often equal.
  criteria.background_sigmas = draws.one_of({0.0, 1.0, 6.0, draws.between(0, 9)});
  criteria.strong_sigmas = draws.one_of({0.0, 2.0, 3.0, draws.between(0, 6)});
  criteria.global_threshold = draws.one_of({0.0, 1.0, 12.0, draws.between(0, 50)});
  criteria.half_width = draws.integer(1, BB_MOST_HALF_WIDTH);
  const std::uint32_t side = 2 * criteria.half_width + 1;
  criteria.min_count = draws.one_of({2U, 2U, side, side * side});
  criteria.min_spot_size = draws.integer(1, 5);
  criteria.max_spot_size = draws.one_of<std::uint32_t>({8, 40, 1000, BB_MOST_SPOT_SIZE});
  return criteria;
}

}  // namespace

Integration draw_integration(Draws& draws) {
  const FrameRecipe recipe = draw_frame_recipe(draws);
  const FrameLayout layout = generate_layout(recipe);
  const std::vector<GeneratedSpot> spots = generate_spots(recipe, layout);
  Integration data{{{layout, generate_pixels(recipe, layout, spots), draws.chance(0.4)},
                    draw_criteria(draws, recipe.detector.gain)},
                   {},
                   lattice_count(recipe)};
  const double odd_chance = draws.one_of({0.0, 0.0, 0.1});
  for (const GeneratedSpot& spot : spots) {
    bb_prediction prediction = spot.prediction;
    if (draws.chance(odd_chance)) prediction.x = std::round(prediction.x);  // between two pixels
    data.predictions.insert(data.predictions.end(), draws.chance(odd_chance) ? 2 : 1, prediction);
  }
  return data;
}

}  // namespace braggbench::random
