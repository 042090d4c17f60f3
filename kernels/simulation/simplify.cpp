#include <algorithm>
#include <limits>

#include "kernels/common/simplify_images.hpp"
#include "kernels/simulation/parts.hpp"

namespace braggbench {
namespace {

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

}  // namespace braggbench
