// One pixel of the diffraction image, straight from the formula: the `baseline` variant, and the
// factors that some models apply once to a whole pixel.
#pragma once

#include <cstdint>

#include "model/simulation.h"
#include "ports/common/algorithms/images/experiment.hpp"
#include "ports/common/algorithms/simulation/lattice.hpp"

namespace braggbench::ports {

// A problem as a kernel takes it: by value, with every pointer into the device's memory.
struct SimulationScene {
  bb_simulation settings;
  bb_detector detector;
  bb_beam beam;
  bb_crystal crystal;
  const Mat3* cells;  // rows a, b, c for each phi step and domain
  std::uint32_t cell_count;
  double photon_scale;  // all that stands before the sums
};

BB_INLINE Vec3 nearest_node(Vec3 index) {
  return {::ceil(index.x - 0.5), ::ceil(index.y - 0.5), ::ceil(index.z - 0.5)};
}

BB_INLINE double rho_squared(const bb_crystal& crystal, Vec3 offset) {
  const Vec3 rho = as_mat3(crystal.spot_metric) * offset;
  return dot(rho, rho);
}

BB_INLINE double lattice_factor(const bb_crystal& crystal, Vec3 offset) {
  if (crystal.shape == BB_SQUARE) {
    const auto grating = [](double cells, double d) {
      return d == 0 ? cells : ::sin(kPi * cells * d) / ::sin(kPi * d);
    };
    return grating(crystal.cell_count[0], offset.x) * grating(crystal.cell_count[1], offset.y) *
           grating(crystal.cell_count[2], offset.z);
  }
  const double rho2 = rho_squared(crystal, offset);
  if (rho2 >= crystal.spot_cutoff) return 0;
  if (crystal.shape == BB_TOPHAT) return total_cells(crystal);
  if (crystal.shape == BB_GAUSS) return total_cells(crystal) * ::exp(-rho2 / kGaussWidth);
  const double x = kPi * ::sqrt(rho2);
  const double sphere =
      x < 0.01 ? 1 - x * x / 10 + x * x * x * x / 280 : 3 * (::sin(x) / x - ::cos(x)) / (x * x);
  return kRoundScale * total_cells(crystal) * sphere;
}

// F^2 L^2
BB_INLINE double intensity(const bb_crystal& crystal, const bb_structure_factors& table,
                           Vec3 index) {
  const Vec3 node = nearest_node(index);
  const IndexBox box = box_of(table);
  const double amplitude = crystal.tricubic != 0 && can_interpolate(box, index)
                               ? tricubic_amplitude(table.amplitudes, box, index)
                               : amplitude_at(table.amplitudes, box,
                                              {static_cast<int>(node.x), static_cast<int>(node.y),
                                               static_cast<int>(node.z)},
                                              crystal.default_amplitude);
  const double wave = amplitude * lattice_factor(crystal, index - node);
  return wave * wave;
}

// q = (d - k) / lambda
BB_INLINE Vec3 scattering_vector_per_A(const Ray& ray, const bb_source& source) {
  return (1 / source.wavelength_A) * (ray.direction - as_vec3(source.direction));
}

BB_INLINE bool is_within_dmin(const SimulationScene& scene, Vec3 q) {
  return scene.settings.dmin_A * scene.settings.dmin_A * dot(q, q) <= 1;
}

// Those of Omega and C that are taken at every sample.
BB_INLINE double sampled_weight(const bb_simulation& settings, const Ray& ray) {
  return (settings.solid_angle_sampling == BB_EVERY_SAMPLE ? ray.solid_angle : 1) *
         (settings.absorption_sampling == BB_EVERY_SAMPLE ? ray.absorbed : 1);
}

// P if it is taken at every sample, else 1.
BB_INLINE Polarisation sampled_polarisation(const bb_simulation& settings, const bb_beam& beam,
                                            Vec3 incident) {
  return settings.polarisation_sampling == BB_EVERY_SAMPLE ? Polarisation(beam, incident)
                                                           : Polarisation();
}

// F^2 L^2 for one orientation of the cell, and the water's share.
BB_INLINE double scattering_of(const SimulationScene& scene, const bb_source& source,
                               const Mat3& cell, Vec3 q) {
  return intensity(scene.crystal, scene.crystal.tables[source.table], cell * q) +
         scene.settings.water_per_sample;
}

// w Omega C P
BB_INLINE double weight_of(const SimulationScene& scene, const Ray& ray, const bb_source& source) {
  const Polarisation polarisation =
      sampled_polarisation(scene.settings, scene.beam, as_vec3(source.direction));
  return source.weight * sampled_weight(scene.settings, ray) * polarisation(ray.direction);
}

// Photons, before apply_pixel_factors.
BB_INLINE double baseline_photons(const SimulationScene& scene, Pixel pixel) {
  double sum = 0;
  for_each_sample_point(scene.detector, [&](SamplePoint point) {
    const Ray ray = trace(scene.detector, pixel, point);
    for (std::uint32_t s = 0; s < scene.beam.source_count; ++s) {
      const bb_source& source = scene.beam.sources[s];
      const Vec3 q = scattering_vector_per_A(ray, source);
      if (!is_within_dmin(scene, q)) continue;
      double scattering = 0;
      for (std::uint32_t c = 0; c < scene.cell_count; ++c)
        scattering += scattering_of(scene, source, scene.cells[c], q);
      sum += weight_of(scene, ray, source) * scattering;
    }
  });
  return scene.photon_scale * sum;
}

BB_INLINE double polarisation_of(const bb_beam& beam, const bb_source& source, const Ray& ray) {
  return Polarisation(beam, as_vec3(source.direction))(ray.direction);
}

BB_INLINE double first_sample_polarisation(const SimulationScene& scene, Pixel pixel) {
  if (scene.beam.apply_polarisation == 0) return 1;
  const std::uint32_t n = scene.detector.oversample;
  for (std::uint32_t step = 0; step < scene.detector.layer_count * n * n; ++step) {
    const Ray ray = trace(scene.detector, pixel, {step / (n * n), step / n % n, step % n});
    for (std::uint32_t s = 0; s < scene.beam.source_count; ++s) {
      const bb_source& source = scene.beam.sources[s];
      if (is_within_dmin(scene, scattering_vector_per_A(ray, source))) {
        return polarisation_of(scene.beam, source, ray);
      }
    }
  }
  return 0;
}

BB_INLINE bool is_live(const SimulationScene& scene, Vec3 q) {
  if (!is_within_dmin(scene, q)) return false;
  for (std::uint32_t c = 0; c < scene.cell_count; ++c) {
    const Vec3 index = scene.cells[c] * q;
    if (rho_squared(scene.crystal, index - nearest_node(index)) < scene.crystal.spot_cutoff) {
      return true;
    }
  }
  return false;
}

BB_INLINE double last_live_polarisation(const SimulationScene& scene, Pixel pixel) {
  if (scene.beam.apply_polarisation == 0) return 1;
  const std::uint32_t n = scene.detector.oversample;
  const std::uint32_t layers = scene.detector.layer_count;
  for (std::uint32_t step = layers * n * n; step-- > 0;) {
    const Ray ray =
        trace(scene.detector, pixel, {step % layers, step / (layers * n), step / layers % n});
    for (std::uint32_t s = scene.beam.source_count; s-- > 0;) {
      const bb_source& source = scene.beam.sources[s];
      if (is_live(scene, scattering_vector_per_A(ray, source))) {
        return polarisation_of(scene.beam, source, ray);
      }
    }
  }
  return 0;
}

BB_INLINE bool has_pixel_factors(const bb_simulation& settings) {
  return settings.solid_angle_sampling != BB_EVERY_SAMPLE ||
         settings.absorption_sampling != BB_EVERY_SAMPLE ||
         settings.polarisation_sampling != BB_EVERY_SAMPLE || settings.water_per_pixel != 0;
}

// Applies what is not taken at every sample. Every variant does this in a second pass, which keeps
// it out of the main loop's registers.
BB_INLINE double apply_pixel_factors(const SimulationScene& scene, Pixel pixel, double photons) {
  const bb_simulation& settings = scene.settings;
  if (photons == 0 && settings.water_per_pixel == 0) return 0;
  const Ray first = trace(scene.detector, pixel, {0, 0, 0});
  const std::uint32_t last_layer = scene.detector.layer_count - 1;
  const double absorbed =
      last_layer == 0 ? first.absorbed : trace(scene.detector, pixel, {last_layer, 0, 0}).absorbed;
  const double polarisation = first_sample_polarisation(scene, pixel);

  if (settings.solid_angle_sampling == BB_FIRST_SAMPLE) photons *= first.solid_angle;
  if (settings.absorption_sampling == BB_FIRST_SAMPLE) photons *= absorbed;
  if (settings.polarisation_sampling == BB_FIRST_SAMPLE) photons *= polarisation;
  if (settings.polarisation_sampling == BB_LAST_LIVE_SAMPLE) {
    photons *= last_live_polarisation(scene, pixel);
  }
  return photons + scene.photon_scale * settings.water_per_pixel * first.solid_angle * absorbed *
                       polarisation;
}

}  // namespace braggbench::ports
