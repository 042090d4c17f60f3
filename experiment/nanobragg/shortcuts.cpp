#include "experiment/nanobragg/shortcuts.hpp"

#include <algorithm>
#include <cmath>

#include "support/geometry.hpp"

namespace braggbench {
namespace {

// Over such an angle the solid angle and the polarisation change by about 1%.
constexpr double kWideAngleRad = 0.01;

bool has_wide_pixels(const Detector& detector) {
  return std::any_of(detector.panels.begin(), detector.panels.end(), [](const bb_panel& panel) {
    const double distance_m = std::abs(Vector3d(panel.origin_m).dot(Vector3d(panel.normal)));
    return panel.pixel_size_m > kWideAngleRad * distance_m;
  });
}

bool has_wide_beam(const std::vector<ListedSource>& sources) {
  const Vector3d first = to_vector(sources.front().direction).normalized();
  return std::any_of(sources.begin(), sources.end(), [&](const ListedSource& source) {
    return (to_vector(source.direction).normalized() - first).norm() > kWideAngleRad;
  });
}

// The skew is sin(beta) - sin(beta*), where cos(beta*) follows from the three angles.
bool is_skewed(const CrystalFlags& crystal) {
  if (!crystal.cell || !crystal.matrix_file.empty()) return false;
  const Eigen::Array3d angles(crystal.cell->data() + 3);
  const Eigen::Array3d cosine = angles.cos();
  const double cos_beta_star =
      (cosine[0] * cosine[2] - cosine[1]) / (std::sin(angles[0]) * std::sin(angles[2]));
  return std::abs(std::abs(cos_beta_star) - std::abs(cosine[1])) > 1e-9;
}

}  // namespace

std::vector<std::string> shortcuts_taken(const Recipe& recipe,
                                         const std::vector<ListedSource>& sources,
                                         const Exposure& exposure) {
  std::vector<std::string> taken;
  if (recipe.model == Model::physical) return taken;
  const auto add_if = [&](bool applies, std::string_view effect) {
    if (!applies) return;
    taken.push_back(fmt::format("in the {} model {}; --model physical has no such shortcut",
                                name_of(recipe.model), effect));
  };
  const bool is_nanobragg = recipe.model == Model::nanobragg;
  const Flags& flags = recipe.flags;
  const bool is_thick = exposure.detector.settings.layer_thickness_m > 0;
  add_if(flags.detector.curved, "a curved detector's image is mirrored");
  add_if(is_thick, "a thick sensor is sampled at the front of each layer, which shifts the spots");

  double total_weight = 0;
  for (const ListedSource& source : sources) total_weight += source.weight;
  const bool is_listed = !recipe.sources.empty() || !flags.beam.source_file.empty();
  const double neutral_total = is_nanobragg ? static_cast<double>(sources.size()) : 1;
  add_if(is_listed && (!is_nanobragg || exposure.background) &&
             std::abs(total_weight / neutral_total - 1) > 1e-6,
         "the sources' weights are not normalised, which scales the image");
  if (!exposure.spots) return taken;

  const bb_crystal& crystal = exposure.spots->crystal.settings;
  add_if(crystal.phi_step_rad != 0,
         "each step of the rotation is taken at its start, not its middle");
  add_if(is_skewed(flags.crystal), "a triclinic cell is skewed");
  if (!is_nanobragg) return taken;

  const auto has_other_weight = [&](const ListedSource& source) {
    return source.weight != sources.front().weight;
  };
  add_if(std::any_of(sources.begin(), sources.end(), has_other_weight),
         "the sources' weights have no effect on spots");
  add_if(is_thick && !flags.oversample_thick,
         "every layer of a thick sensor absorbs as little as the last, which loses photons");
  add_if(crystal.shape == BB_GAUSS || crystal.shape == BB_TOPHAT,
         "the width of a Gaussian or tophat spot goes with the total number of cells");
  add_if(flags.water_size_m > 0, "-water is multiplied by the fluence twice");
  add_if((exposure.spots->detector.settings.oversample > 1 && has_wide_pixels(exposure.detector)) ||
             has_wide_beam(sources),
         "a pixel has the solid angle and polarisation of its first sample");
  return taken;
}

}  // namespace braggbench
