#include "experiment/nanobragg/exposure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "experiment/nanobragg/amplitudes.hpp"
#include "experiment/nanobragg/materials.hpp"
#include "experiment/nanobragg/mosaic.hpp"
#include "experiment/nanobragg/sensor.hpp"
#include "experiment/nanobragg/shortcuts.hpp"
#include "experiment/nanobragg/sources.hpp"
#include "experiment/nanobragg/step_grids.hpp"
#include "experiment/nanobragg/unit_cell.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

double spot_cutoff(const Recipe& recipe) {
  switch (recipe.flags.crystal.shape) {
    case BB_TOPHAT: return 0.3969;
    // Without simtbx's argument check, a Gaussian ends where it underflows.
    case BB_GAUSS: return 0.63 * (recipe.gauss_argchk ? 35 : 1075 * std::numbers::ln2);
    default: return std::numeric_limits<double>::infinity();
  }
}

void set_spot_shape(const Recipe& recipe, const OrientedCell& cell, bb_crystal& crystal,
                    InputContext& context) {
  const CrystalFlags& flags = recipe.flags.crystal;
  const std::array<std::uint32_t, 3> counts = count_cells(recipe, cell, context);
  std::copy(counts.begin(), counts.end(), crystal.cell_count);
  const Vector3d cells(counts[0], counts[1], counts[2]);
  // nanoBragg.c measures these two shapes in reciprocal angstrom, times the total number of cells.
  const bool in_reciprocal_space =
      recipe.model == Model::nanobragg && (flags.shape == BB_GAUSS || flags.shape == BB_TOPHAT);
  store_rows(
      std::sqrt(flags.fudge) * (in_reciprocal_space ? Matrix3d(cells.prod() * cell.reciprocal_per_A)
                                                    : Matrix3d(cells.asDiagonal())),
      crystal.spot_metric);
  crystal.shape = flags.shape;
  crystal.spot_cutoff = spot_cutoff(recipe);
  crystal.gauss_floor = recipe.gauss_floor;
  if (flags.shape == BB_SQUARE)
    recipe.flags.warn_unused(context, {"-fudge"}, "on a square crystal");
}

Crystal build_crystal(const Recipe& recipe, const DetectorFrame& frame, InputContext& context) {
  const CrystalFlags& flags = recipe.flags.crystal;
  const OrientedCell cell = orient_cell(recipe, context);
  Crystal crystal;
  bb_crystal& settings = crystal.settings;
  store_rows(cell.direct_A, settings.cell_A);
  set_spot_shape(recipe, cell, settings, context);
  settings.default_amplitude = flags.default_amplitude;

  const Grid phi = rotation_grid(flags.phi_steps_rad);
  if (!flags.phi_steps_rad.range && flags.phi_steps_rad.step > 0.0) {
    recipe.flags.warn_unused(context, {"-phisteps"}, "beside -phistep without -osc");
  }
  store(frame.spindle, settings.spindle);
  settings.phi_count = phi.count;
  settings.phi_step_rad = phi.step;
  settings.first_phi_rad =
      flags.phi_rad.value_or(0) + (recipe.model == Model::physical ? phi.step / 2 : 0);
  crystal.domains = mosaic_domains(recipe, context);
  limits::require(static_cast<double>(crystal.domains.size()) / 9 * phi.count,
                  limits::kOrientations, "-phisteps x -mosaic_domains");
  return crystal;
}

// Three sub-pixels across the finest fringe, on the panel whose pixels subtend most.
double automatic_oversampling(const Recipe& recipe, const DetectorFrame& frame,
                              const Simulation& simulation, InputContext& context) {
  const bb_crystal& crystal = simulation.crystal.settings;
  double longest_m = 0;
  for (int axis = 0; axis < 3; ++axis) {
    longest_m = std::max(longest_m, crystal.cell_count[axis] *
                                        edge_m(recipe.flags, axis, Vector3d(crystal.cell_A[axis])));
  }
  const double wavelength_m = central_wavelength_A(recipe.flags) / 1e10;
  double sub_pixels = 0;
  for (const bb_panel& panel : simulation.detector.panels) {
    const double distance_m = recipe.panels.empty()
                                  ? frame.distance_m
                                  : Vector3d(panel.origin_m).dot(Vector3d(panel.normal));
    sub_pixels =
        std::max(sub_pixels, 3 * longest_m / (wavelength_m * distance_m / panel.pixel_size_m));
  }
  return round_up_count(sub_pixels, recipe.model, "-oversample", context);
}

void set_sampling_and_water(const Recipe& recipe, Simulation& simulation, InputContext& context) {
  const Flags& flags = recipe.flags;
  bb_simulation& settings = simulation.settings;
  // A cube of water, with a flat F of 2.57.
  const double water = 2.57 * 2.57 * std::pow(flags.water_size_m, 3) * 1e6 * kAvogadro / 18;
  if (recipe.model == Model::nanobragg) {
    const auto sampling = [](bool every) { return every ? BB_EVERY_SAMPLE : BB_FIRST_SAMPLE; };
    settings.solid_angle_sampling = sampling(flags.oversample_omega);
    settings.absorption_sampling = sampling(flags.oversample_thick);
    settings.polarisation_sampling = sampling(flags.oversample_polar);
    // nanoBragg.c scales it by the fluence twice, and divides it by the number of steps. With a
    // bare -osc 0 it takes two equal steps, where we take one.
    const GridFlags& phi = flags.crystal.phi_steps_rad;
    const double repeats = phi.range == 0.0 && !phi.count ? 2 : 1;
    settings.water_per_pixel = water * BB_ELECTRON_RADIUS_SQUARED_M2 *
                               simulation.beam.settings.fluence_per_m2 /
                               (repeats * static_cast<double>(simulation.beam.sources.size()));
    return;
  }
  flags.warn_unused(context, {"-oversample_omega", "-oversample_polar", "-oversample_thick"},
                    fmt::format("in the {} model", name_of(recipe.model)));
  if (recipe.model == Model::cctbx) {
    settings.polarisation_sampling = BB_LAST_LIVE_SAMPLE;
    flags.warn_unused(context, {"-water"}, "in the cctbx model");
  } else {
    settings.water_per_sample = water;
  }
}

void set_interpolation(const Flags& flags, Crystal& crystal, InputContext& context) {
  const bool has_table = std::any_of(crystal.tables.begin(), crystal.tables.end(),
                                     [](const auto& table) { return table.amplitudes.size() > 1; });
  const std::array<int, 3>& counts = flags.crystal.cell_count;
  const bool wanted =
      flags.crystal.interpolate.value_or(*std::min_element(counts.begin(), counts.end()) <= 2);
  crystal.settings.tricubic = wanted && has_table ? 1 : 0;
  if (!has_table) flags.warn_unused(context, {"-interpolate", "-nointerpolate"}, "without -hkl");
}

void require_indices_within_limit(const Simulation& simulation) {
  double longest_edge_A = 0;
  for (const auto& edge : simulation.crystal.settings.cell_A) {
    longest_edge_A = std::max(longest_edge_A, Vector3d(edge).norm());
  }
  for (const bb_source& source : simulation.beam.sources) {
    limits::require(2 * longest_edge_A / source.wavelength_A, limits::kIndex,
                    "the largest index, 2 x cell edge / wavelength (-cell, -lambda)");
  }
}

Simulation build_spots(Recipe recipe, const DetectorFrame& frame,
                       const std::vector<ListedSource>& sources, const Detector& detector,
                       InputContext& context) {
  std::optional<AmplitudeFile> amplitudes = read_own_amplitudes(recipe, context);
  CrystalFlags& flags = recipe.flags.crystal;
  if (amplitudes && !flags.cell && flags.matrix_file.empty() && !recipe.reciprocal_rows_per_A) {
    flags.cell = amplitudes->cell;
  }

  Simulation simulation{{},
                        detector,
                        build_beam(recipe, frame, sources, Scattering::spots),
                        build_crystal(recipe, frame, context)};
  require_indices_within_limit(simulation);
  simulation.settings.scale = recipe.spot_scale;
  simulation.settings.dmin_A = recipe.flags.dmin_A;
  set_sampling_and_water(recipe, simulation, context);
  if (!recipe.flags.detector.oversample) {
    set_oversampling(simulation.detector,
                     automatic_oversampling(recipe, frame, simulation, context));
  }
  assign_amplitudes(recipe, sources, std::move(amplitudes), simulation, context);
  set_interpolation(recipe.flags, simulation.crystal, context);
  warn_of_peer_faults(recipe, simulation, context);
  return simulation;
}

ExposureFacts facts_of(const Flags& flags, const DetectorFrame& frame, const Detector& detector) {
  ExposureFacts facts;
  store(frame.beam, facts.beam.data());
  store(frame.polar_axis, facts.polar_axis.data());
  store(frame.spindle, facts.spindle.data());
  facts.wavelength_A = central_wavelength_A(flags);
  facts.distance_m = frame.distance_m;
  facts.beam_centre_m = frame.beam_centre_m;
  facts.slow_side_m = frame.slow_side_m;
  facts.two_theta_rad = flags.detector.two_theta_rad;
  facts.phi_rad = flags.crystal.phi_rad.value_or(0);
  facts.oscillation_rad = rotation_grid(flags.crystal.phi_steps_rad).range;
  if (detector.settings.layer_thickness_m > 0)
    facts.sensor_thickness_m = flags.detector.thickness_m;
  return facts;
}

// Headers for a case's own sources and panels say what those are, not what the flags default to.
void describe_listed_parts(const Recipe& recipe, const Detector& detector, ExposureFacts& facts) {
  if (!recipe.sources.empty()) {
    Vector3d direction = Vector3d::Zero();
    double wavelength_sum_A = 0;
    double weight = 0;
    for (const ListedSource& source : recipe.sources) {
      direction += source.weight * to_vector(source.direction).normalized();
      wavelength_sum_A += source.weight * source.wavelength_A;
      weight += source.weight;
    }
    if (direction.norm() > 0) store(direction.normalized(), facts.beam.data());
    if (weight > 0 && !recipe.flags.beam.wavelength_A)
      facts.wavelength_A = wavelength_sum_A / weight;
  }
  if (!recipe.panels.empty()) {
    const bb_panel& panel = detector.panels.front();
    const Vector3d origin(panel.origin_m);
    const Vector3d normal(panel.normal);
    const double obliquity = normal.dot(to_vector(facts.beam));
    facts.distance_m = origin.dot(normal) / (std::abs(obliquity) > 1e-6 ? obliquity : 1);
    facts.slow_side_m = panel.pixel_size_m * panel.slow_count;
    const Vector3d centre = facts.distance_m * to_vector(facts.beam) - origin;
    facts.beam_centre_m = {centre.dot(Vector3d(panel.slow)), centre.dot(Vector3d(panel.fast))};
  }
}

}  // namespace

Exposure build_exposure(Recipe recipe, InputContext& context) {
  const std::optional<SmvImage> mask = apply_image_headers(recipe.flags, context);
  const Flags& flags = recipe.flags;
  flags.warn_unused(context, {"-stol", "-4stol", "-Q", "-stolout", "-density", "-MW"},
                    "in nanoBragg or here; --background adds amorphous scattering");
  flags.warn_unused(context, {"-coherent"}, "in nanoBragg or here");
  if (flags.beam.flux_per_s == 0 && recipe.background.empty() &&
      flags.crystal.size_m[1] + flags.crystal.size_m[2] == 0) {
    flags.warn_unused(context, {"-beamsize"}, "without -flux, a crystal size or a background");
  }

  const DetectorFrame frame = place_detector(flags, context);
  const std::vector<ListedSource> sources = list_sources(recipe, frame, context);
  Exposure exposure;
  exposure.detector = build_detector(recipe, frame, mask, context);
  set_oversampling(exposure.detector, flags.detector.oversample.value_or(1));
  exposure.facts = facts_of(flags, frame, exposure.detector);
  describe_listed_parts(recipe, exposure.detector, exposure.facts);

  if (recipe.has_crystal() || recipe.background.empty()) {
    Recipe with_wavelength = recipe;
    with_wavelength.flags.beam.wavelength_A = exposure.facts.wavelength_A;
    exposure.spots =
        build_spots(std::move(with_wavelength), frame, sources, exposure.detector, context);
  }
  if (!recipe.background.empty()) {
    exposure.background = Background{
        exposure.detector, build_beam(recipe, frame, sources, Scattering::background), {}, {}};
    for (const Layer& layer : recipe.background) {
      exposure.background->scatterers.push_back(build_scatterer(layer, flags.beam.size_m, context));
    }
  }
  exposure.shortcuts = shortcuts_taken(recipe, sources, exposure);
  return exposure;
}

}  // namespace braggbench
