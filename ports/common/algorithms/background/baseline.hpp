// One pixel of the amorphous background, straight from the formula: the `baseline` variant.
#pragma once

#include <cstdint>

#include "model/background.h"
#include "ports/common/algorithms/images/experiment.hpp"

namespace braggbench::ports {

// A problem as a kernel takes it: by value, with every pointer into the device's memory.
struct BackgroundScene {
  bb_detector detector;
  bb_beam beam;
  const bb_scatterer* scatterers;
  std::uint32_t scatterer_count;
  const double* base;   // may be null
  double photon_scale;  // all that stands before the sums
};

BB_INLINE double add_to_base(const BackgroundScene& scene, std::uint64_t element, double photons) {
  return scene.base == nullptr ? photons : scene.base[element] + photons;
}

// The nodes j - 1 ... j + 2 that exist, where `nodes_below` = j + 1 nodes are not above x.
struct Stencil {
  int first;
  int last;
};

BB_INLINE Stencil stencil_for(int nodes_below, int node_count) {
  return {larger(nodes_below - 2, 0), smaller(nodes_below + 1, node_count - 1)};
}

BB_INLINE double amplitude_at(const bb_scatterer& scatterer, double x_per_A) {
  const double* nodes = scatterer.nodes_per_A;
  const auto node_count = static_cast<int>(scatterer.node_count);
  int below = 0;
  for (int above = node_count; below < above;) {
    const int middle = (below + above) / 2;
    if (nodes[middle] <= x_per_A) {
      below = middle + 1;
    } else {
      above = middle;
    }
  }
  const Stencil stencil = stencil_for(below, node_count);
  double sum = 0;
  for (int node = stencil.first; node <= stencil.last; ++node) {
    double numerator = scatterer.amplitudes[node];
    double denominator = 1;
    for (int other = stencil.first; other <= stencil.last; ++other) {
      if (other == node) continue;
      numerator *= x_per_A - nodes[other];
      denominator *= nodes[node] - nodes[other];
    }
    sum += numerator / denominator;
  }
  return sum;
}

// w Omega C P times the sum of molecules x F |F| over the scatterers.
BB_INLINE double sample_term(const BackgroundScene& scene, const Ray& ray,
                             const bb_source& source) {
  const Vec3 incident = as_vec3(source.direction);
  const double x_per_A = length(ray.direction - incident) / (2 * source.wavelength_A);
  double scattering = 0;
  for (std::uint32_t m = 0; m < scene.scatterer_count; ++m) {
    const double amplitude = amplitude_at(scene.scatterers[m], x_per_A);
    scattering += scene.scatterers[m].molecules * amplitude * ::fabs(amplitude);
  }
  return source.weight * ray.solid_angle * ray.absorbed *
         Polarisation(scene.beam, incident)(ray.direction) * scattering;
}

// Photons, without the base image.
BB_INLINE double baseline_photons(const BackgroundScene& scene, Pixel pixel) {
  double sum = 0;
  for_each_sample_point(scene.detector, [&](SamplePoint point) {
    const Ray ray = trace(scene.detector, pixel, point);
    for (std::uint32_t s = 0; s < scene.beam.source_count; ++s)
      sum += sample_term(scene, ray, scene.beam.sources[s]);
  });
  return scene.photon_scale * sum;
}

}  // namespace braggbench::ports
