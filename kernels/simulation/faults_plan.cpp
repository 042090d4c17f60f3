#include "kernels/simulation/faults_plan.hpp"

#include "kernels/simulation/parts.hpp"
#include "ports/common/algorithms/simulation/inputs.hpp"

namespace braggbench::ports::faults {
namespace {

class PixelSum {
 public:
  PixelSum(const SimulationPlan& plan, const TunedSimulation& tuned) : plan_(plan), tuned_(tuned) {}

  // Photons, before the factors of the whole pixel.
  double operator()(Pixel pixel) const {
    const SimulationScene& scene = tuned_.scene;
    double sum = 0;
    for_each_sample_point(scene.detector, [&](SamplePoint point) {
      const Ray ray = plan_.trace(scene.detector, pixel, point);
      for (std::uint32_t number = 0; number < tuned_.bundle_count; ++number) {
        const Bundle& bundle = tuned_.bundles[number];
        const Vec3 deflection = ray.direction - bundle.direction;
        const double scattering = spots(bundle, deflection) + water(bundle, deflection);
        if (scattering == 0) continue;
        const double polarisation =
            scene.settings.polarisation_sampling == BB_EVERY_SAMPLE
                ? plan_.polarisation(scene.beam, bundle.direction, ray.direction)
                : 1;
        sum = plan_.add(sum, sampled_weight(scene.settings, ray) * polarisation * scattering);
      }
    });
    return scene.photon_scale * sum;
  }

 private:
  [[nodiscard]] ChannelRange culled(ChannelRange channels, Vec3 slope, Vec3 reach) const {
    Vec3PerLane<UnrolledLanes<1>> slopes{};
    slopes.set(0, slope);
    return near_a_node(tuned_.channels, channels, slopes, [&](int) { return reach; });
  }

  [[nodiscard]] double weight_of(const Channel& channel, Vec3 deflection) const {
    return is_within_dmin(tuned_.scene, channel.wavenumber_per_A * deflection) ? channel.weight : 0;
  }

  [[nodiscard]] double spots(const Bundle& bundle, Vec3 deflection) const {
    const SimulationScene& scene = tuned_.scene;
    const double longest_q_per_A =
        tuned_.channels[bundle.channels.end - 1].wavenumber_per_A * length(deflection);
    const ChannelRange near_any_cell =
        culled(bundle.channels, tuned_.mean_cell * deflection,
               tuned_.spot_reach + longest_q_per_A * tuned_.cell_spread_A);
    if (near_any_cell.begin == near_any_cell.end) return 0;
    double sum = 0;
    for (std::uint32_t cell = 0; cell < scene.cell_count; ++cell) {
      const Vec3 slope = scene.cells[cell] * deflection;
      const ChannelRange near = culled(near_any_cell, slope, tuned_.spot_reach);
      for (int number = near.begin; number < near.end; ++number) {
        const Channel& channel = tuned_.channels[number];
        const Vec3 index = channel.wavenumber_per_A * slope;
        const double wave =
            plan_.amplitude(scene.crystal, {channel.amplitudes, bundle.box}, index) *
            plan_.lattice(scene.crystal, index);
        sum = plan_.add(sum, weight_of(channel, deflection) * wave * wave);
      }
    }
    return sum;
  }

  [[nodiscard]] double water(const Bundle& bundle, Vec3 deflection) const {
    const SimulationScene& scene = tuned_.scene;
    if (scene.settings.water_per_sample == 0) return 0;
    double weight = 0;
    for (int number = bundle.channels.begin; number < bundle.channels.end; ++number)
      weight += weight_of(tuned_.channels[number], deflection);
    return weight * scene.settings.water_per_sample * scene.cell_count;
  }

  const SimulationPlan& plan_;
  const TunedSimulation& tuned_;
};

}  // namespace

Node node_near(Vec3 index) {
  return {split(index.x).nearest, split(index.y).nearest, split(index.z).nearest};
}

Vec3 offset_from_node(Vec3 index) {
  return {split(index.x).remainder, split(index.y).remainder, split(index.z).remainder};
}

Ray ray_to(const bb_detector& detector, Pixel pixel, SamplePoint point) {
  if (!is_flat_and_thin(detector)) return trace(detector, pixel, point);
  return trace_flat_and_thin(detector, detector.panels[pixel.panel], pixel.fast, pixel.slow, point);
}

double polarisation_factor(const bb_beam& beam, Vec3 incident, Vec3 scattered) {
  return Polarisation(beam, incident)(scattered);
}

double amplitude_of(const bb_crystal& crystal, const AmplitudeTable& table, Vec3 index) {
  return crystal.tricubic != 0 && can_interpolate(table.box, index)
             ? tricubic_amplitude(table.amplitudes, table.box, index)
             : amplitude_at(table.amplitudes, table.box, node_near(index),
                            crystal.default_amplitude);
}

double lattice_factor_at(const bb_crystal& crystal, Vec3 index) {
  return lattice_factor(crystal, offset_from_node(index));
}

double with_pixel_factors(const SimulationScene& scene, Pixel pixel, double photons) {
  return has_pixel_factors(scene.settings) ? apply_pixel_factors(scene, pixel, photons) : photons;
}

SimulationPlan::SimulationPlan(const bb_simulation& given) : problem(copy_of(given)) {}

std::uint64_t SimulationPlan::step_count() const {
  const bb_detector& detector = problem.detector.settings;
  const bb_crystal& settings = problem.crystal.settings;
  return problem.beam.sources.size() * detector.oversample * detector.oversample *
         detector.layer_count * settings.phi_count * settings.domain_count;
}

void SimulationPlan::run(Context& context, double* image) const {
  const auto altered = problem.view();
  SimulationInputs inputs(context);
  inputs.load(altered, 0);
  TunedSimulation tuned = inputs.plan_tuned();
  if (!cull_allows_for_spread) tuned.cell_spread_A = {};
  const PixelSum photons_of(*this, tuned);
  const bb_detector& detector = tuned.scene.detector;
  grid.launch(detector.pixel_count, [&](std::uint64_t element) {
    const Pixel pixel = locate(detector, element);
    image[element] =
        is_masked(detector, element) ? 0 : finish(tuned.scene, pixel, photons_of(pixel));
  });
}

}  // namespace braggbench::ports::faults
