#include "kernels/common/random_experiment.hpp"

#include <algorithm>

#include "reference/experiment.hpp"

namespace braggbench::random {
namespace {

// The columns of `laboratory` are the beam's direction and two axes across it.
bb_panel draw_panel(Draws& draws, const Matrix3d& laboratory, double distance_m, bool near_beam,
                    std::uint32_t most_pixels) {
  bb_panel panel{};
  panel.fast_count = draws.count(std::min(most_pixels, 300U));
  panel.slow_count = draws.count(std::min(most_pixels / panel.fast_count, 300U));
  if (draws.chance(0.3)) std::swap(panel.fast_count, panel.slow_count);
  const double width_rad = draws.magnitude(0.003, 0.8);
  panel.pixel_size_m = width_rad * distance_m / std::max(panel.fast_count, panel.slow_count);

  const bool faces_beam = draws.chance(0.4);
  const Matrix3d arm = faces_beam ? laboratory : draws.rotation(near_beam ? 0.2 : 3) * laboratory;
  const Matrix3d axes = faces_beam ? arm : draws.rotation(near_beam ? 0.1 : 0.6) * arm;
  const double handedness = draws.one_of({1.0, -1.0});
  // Facing the beam, this puts it through a pixel's centre, where q is 0, or through a corner.
  const double inset = draws.one_of({0.0, 0.5});
  const double centre_fast = draws.integer(0, panel.fast_count) + inset;
  const double centre_slow = draws.integer(0, panel.slow_count) + inset;
  store(axes.col(1), panel.fast);
  store(handedness * axes.col(2), panel.slow);
  store(axes.col(0), panel.normal);
  store(distance_m * arm.col(0) - panel.pixel_size_m * (centre_fast * Vector3d(panel.fast) +
                                                        centre_slow * Vector3d(panel.slow)),
        panel.origin_m);
  return panel;
}

void draw_sensor(Draws& draws, bb_detector& settings) {
  settings.oversample = draws.chance(0.5) ? 1 : draws.integer(2, 4);
  settings.solid_angle = draws.integer(BB_SOLID_ANGLE_AT_DEPTH, BB_SOLID_ANGLE_POINT);
  settings.layer_count = 1;
  if (draws.chance(0.55)) return;
  settings.layer_count = draws.integer(1, 4);
  settings.layer_thickness_m = draws.magnitude(1e-6, 5e-4);
  settings.attenuation_length_m = draws.magnitude(2e-5, 1e-2);
  settings.layer_depth_fraction = draws.one_of({0.0, 0.5});
}

Beam draw_beam(Draws& draws, const Matrix3d& laboratory, std::uint32_t most_sources) {
  Beam beam;
  beam.settings.apply_polarisation = draws.chance(0.8) ? 1 : 0;
  beam.settings.kahn_factor = draws.one_of({0.0, 1.0, -1.0, draws.within(1)});
  beam.settings.fluence_per_m2 = draws.magnitude(1e18, 1e29);
  store(laboratory.col(1), beam.settings.polar_axis);

  std::vector<Vector3d> directions{laboratory.col(0)};
  const double divergence_rad = draws.magnitude(1e-6, 0.02);
  for (std::uint32_t more = draws.one_of({0, 0, 1, 4}); more > 0; --more)
    directions.emplace_back(draws.rotation(divergence_rad) * laboratory.col(0));
  const double wavelength_A = draws.magnitude(0.4, 8);
  const double bandwidth = draws.chance(0.1) ? 0 : draws.magnitude(1e-5, 0.3);
  beam.sources.resize(draws.count(most_sources));
  for (bb_source& source : beam.sources) {
    store(directions[draws.integer(0, directions.size() - 1)], source.direction);
    source.wavelength_A = wavelength_A * (1 + draws.within(bandwidth));
    source.weight = draws.chance(0.05) ? 0 : draws.magnitude(1e-4, 1);
  }
  return beam;
}

}  // namespace

Experiment draw_experiment(Draws& draws, std::uint32_t most_rays) {
  Detector detector;
  bb_detector& settings = detector.settings;
  draw_sensor(draws, settings);
  settings.curvature = draws.chance(0.8) ? BB_FLAT : draws.one_of({BB_SPHERICAL, BB_TURNED_BEAM});
  // That curvature is defined for a beam along x and panels that face it.
  const bool is_turned = settings.curvature == BB_TURNED_BEAM;
  const Matrix3d laboratory =
      is_turned || draws.chance(0.5) ? Matrix3d::Identity() : draws.rotation();
  const double distance_m = draws.magnitude(0.02, 1);
  settings.curvature_radius_m = distance_m;
  store(laboratory.col(0), settings.curvature_beam);

  const auto share_of = [](std::uint32_t total, std::size_t parts) {
    return std::max<std::uint32_t>(total / parts, 1);
  };
  const std::uint32_t rays = share_of(
      most_rays, std::size_t{settings.oversample} * settings.oversample * settings.layer_count);
  const Beam beam = draw_beam(draws, laboratory, std::min(share_of(rays, 8), 140U));
  const std::uint32_t panel_count = draws.chance(0.6) ? 1 : draws.integer(2, 7);
  for (std::uint32_t n = 0; n < panel_count; ++n) {
    detector.add_panel(draw_panel(draws, laboratory, distance_m, is_turned,
                                  share_of(rays, beam.sources.size() * panel_count)));
  }
  if (draws.chance(0.3)) {
    const double masked_share = draws.one_of({0.05, 0.5, 0.95});
    detector.mask.resize(detector.pixel_count());
    for (std::uint8_t& kept : detector.mask)
      kept = draws.chance(masked_share) ? 0 : draws.one_of({1, 255});
  }
  return {detector, beam};
}

Vector3d draw_scattering_vector_per_A(Draws& draws, const Detector& detector, const Beam& beam) {
  const bb_detector view = detector.view();
  const reference::Pixel pixel = reference::locate(view, draws.integer(0, view.pixel_count - 1));
  const bb_source& source = beam.sources[draws.integer(0, beam.sources.size() - 1)];
  return (reference::trace(view, pixel, {}, reference::kFp64).direction -
          Vector3d(source.direction)) /
         source.wavelength_A;
}

}  // namespace braggbench::random
