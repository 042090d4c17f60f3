#include <algorithm>
#include <limits>

#include "support/geometry.hpp"
#include "kernels/common/crop.hpp"

namespace braggbench {
namespace {

template <class Data>
void crop_image(Data& data, Crop<bb_panel>::Axis axis, std::size_t first, std::size_t end) {
  Detector& detector = data.detector;
  const Crop crop(detector.panels, axis, first, end, [](bb_panel& panel, double i, double j) {
    store(Vector3d(panel.origin_m) +
              panel.pixel_size_m * (i * Vector3d(panel.fast) + j * Vector3d(panel.slow)),
          panel.origin_m);
  });
  crop.apply_to(detector.mask, detector.pixel_count());
  if constexpr (requires { data.base; }) crop.apply_to(data.base, detector.pixel_count());
  detector.panels = crop.panels;
}

template <class Data>
void add_detector_ways(const Data& data, Simplifications<Data>& ways) {
  Crop<bb_panel>::list_sizes(ways, data.detector.panels, crop_image<Data>);
  const bb_detector& settings = data.detector.settings;
  ways.feature("a mask", !data.detector.mask.empty(), [](Data& to) { to.detector.mask.clear(); });
  ways.feature("oversampling", settings.oversample > 1,
               [](Data& to) { to.detector.settings.oversample = 1; });
  ways.feature("several sensor layers", settings.layer_count > 1,
               [](Data& to) { to.detector.settings.layer_count = 1; });
  ways.feature("a thick sensor", settings.layer_thickness_m > 0, [](Data& to) {
    to.detector.settings.layer_thickness_m = 0;
    to.detector.settings.layer_count = 1;
  });
  ways.feature("a curved detector", settings.curvature != BB_FLAT,
               [](Data& to) { to.detector.settings.curvature = BB_FLAT; });
  ways.feature("another solid angle", settings.solid_angle != BB_SOLID_ANGLE_AT_DEPTH,
               [](Data& to) { to.detector.settings.solid_angle = BB_SOLID_ANGLE_AT_DEPTH; });
}

template <class Data>
void add_beam_ways(const Data& data, Simplifications<Data>& ways) {
  ways.list(
      "sources", data, [](auto& in) -> auto& { return in.beam.sources; });
  const std::vector<bb_source>& sources = data.beam.sources;
  const auto any_source = [&](auto has) {
    return std::any_of(sources.begin(), sources.end(), has);
  };
  const Vector3d direction(sources.front().direction);
  ways.feature("divergence", any_source([&](const bb_source& one) {
                 return Vector3d(one.direction) != direction;
               }),
               [direction](Data& to) {
                 for (bb_source& source : to.beam.sources) store(direction, source.direction);
               });
  ways.feature("source weights", any_source([](const bb_source& one) { return one.weight != 1; }),
               [](Data& to) {
                 for (bb_source& source : to.beam.sources) source.weight = 1;
               });
  const bb_beam& settings = data.beam.settings;
  ways.feature("polarisation", settings.apply_polarisation != 0,
               [](Data& to) { to.beam.settings.apply_polarisation = 0; });
  ways.feature("a Kahn factor", settings.apply_polarisation != 0 && settings.kahn_factor != 0,
               [](Data& to) { to.beam.settings.kahn_factor = 0; });
}

void add_orientation_ways(const Crystal& crystal, Simplifications<Simulation>& ways) {
  ways.sizes.push_back({"domains", crystal.domains.size() / 9,
                        [](Simulation& to, std::size_t first, std::size_t end) {
                          const double* all = to.crystal.domains.data();
                          to.crystal.domains = std::vector(all + 9 * first, all + 9 * end);
                        }});
  ways.sizes.push_back({"phi steps", crystal.settings.phi_count,
                        [](Simulation& to, std::size_t first, std::size_t end) {
                          bb_crystal& settings = to.crystal.settings;
                          settings.first_phi_rad +=
                              static_cast<double>(first) * settings.phi_step_rad;
                          settings.phi_count = end - first;
                        }});
  const std::vector<double> unturned{1, 0, 0, 0, 1, 0, 0, 0, 1};
  ways.feature("mosaic rotations", crystal.domains != unturned,
               [unturned](Simulation& to) { to.crystal.domains = unturned; });
  ways.feature("a spindle angle", crystal.settings.first_phi_rad != 0,
               [](Simulation& to) { to.crystal.settings.first_phi_rad = 0; });
}

void add_crystal_ways(const Crystal& crystal, Simplifications<Simulation>& ways) {
  const bb_crystal& settings = crystal.settings;
  ways.feature("tricubic F", settings.tricubic != 0,
               [](Simulation& to) { to.crystal.settings.tricubic = 0; });
  const auto keep_first_table = [](Simulation& to) {
    to.crystal.tables.resize(1);
    for (bb_source& source : to.beam.sources) source.table = 0;
  };
  ways.feature("several F tables", crystal.tables.size() > 1, keep_first_table);
  ways.feature("an F table", crystal.tables.front().amplitudes.size() > 1, [=](Simulation& to) {
    constexpr double kAmplitude = 100;
    keep_first_table(to);
    to.crystal.tables = {{{0, 0, 0}, {1, 1, 1}, {kAmplitude}}};
    to.crystal.settings.default_amplitude = kAmplitude;
  });
  ways.feature(std::array{"", "round spots", "Gaussian spots", "tophat spots"}.at(settings.shape),
               settings.shape != BB_SQUARE, [](Simulation& to) {
                 to.crystal.settings.shape = BB_SQUARE;
                 to.crystal.settings.spot_cutoff = std::numeric_limits<double>::infinity();
               });
  ways.feature("more than one cell",
               *std::max_element(settings.cell_count, settings.cell_count + 3) > 1,
               [](Simulation& to) { std::fill_n(to.crystal.settings.cell_count, 3, 1); });
}

}  // namespace

Simplifications<Simulation> simplifications_of(const Simulation& data) {
  Simplifications<Simulation> ways;
  add_detector_ways(data, ways);
  add_beam_ways(data, ways);
  add_orientation_ways(data.crystal, ways);
  add_crystal_ways(data.crystal, ways);
  const auto if_set = [&](const char* name, auto bb_simulation::*member) {
    ways.feature(name, data.settings.*member != 0,
                 [member](Simulation& to) { to.settings.*member = 0; });
  };
  if_set("a resolution limit", &bb_simulation::dmin_A);
  if_set("water in each sample", &bb_simulation::water_per_sample);
  if_set("water in each pixel", &bb_simulation::water_per_pixel);
  if_set("one solid angle for a pixel", &bb_simulation::solid_angle_sampling);
  if_set("one absorption for a pixel", &bb_simulation::absorption_sampling);
  if_set("one polarisation for a pixel", &bb_simulation::polarisation_sampling);
  ways.feature("a scale", data.settings.scale != 1, [](Simulation& to) { to.settings.scale = 1; });
  return ways;
}

Simplifications<Background> simplifications_of(const Background& data) {
  Simplifications<Background> ways;
  add_detector_ways(data, ways);
  add_beam_ways(data, ways);
  ways.list(
      "scatterers", data, [](auto& in) -> auto& { return in.scatterers; });
  ways.feature("a base image", !data.base.empty(), [](Background& to) { to.base.clear(); });
  return ways;
}

Simplifications<NoiseData> simplifications_of(const NoiseData& data) {
  Simplifications<NoiseData> ways;
  ways.list(
      "means", data, [](auto& in) -> auto& { return in.means; });
  ways.feature("a seed of over 32 bits", data.stream.seed > UINT32_MAX,
               [](NoiseData& to) { to.stream.seed &= UINT32_MAX; });
  ways.feature("an image number", data.stream.image != 0,
               [](NoiseData& to) { to.stream.image = 0; });
  const auto drop_means = [&](const char* name, bool (*is_dropped)(double mean)) {
    ways.feature(
        name, std::any_of(data.means.begin(), data.means.end(), is_dropped),
        [=](NoiseData& to) { std::replace_if(to.means.begin(), to.means.end(), is_dropped, 0); });
  };
  drop_means("means of 10 or more", [](double mean) { return mean >= 10; });
  drop_means("means below 10", [](double mean) { return mean > 0 && mean < 10; });
  drop_means("negative means", [](double mean) { return mean < 0; });
  return ways;
}

}  // namespace braggbench
