// The `tuned` and `mixed` variants of the amorphous background, for a group of pixels. Both work in
// fp64, since one look-up for each ray leaves too little arithmetic for fp32 to save any time.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/background/angle_table.hpp"

namespace braggbench::ports {

// The sources of one direction of travel. Those whose weights are in proportion share a spectrum.
struct Illumination {
  Vec3 direction;
  Polarisation polarisation;
  double weight;  // multiplies those of the spectrum
  Spectrum spectrum;
};

struct TunedBackground {
  BackgroundScene scene;
  AngleTables tables;
  std::uint32_t line_count;
  const Illumination* illuminations;
  std::uint32_t illumination_count;
};

// Photons, without the base image.
template <bool kPlain, class Lanes>
BB_INLINE PerLane<Lanes> tuned_photons(const TunedBackground& tuned,
                                       const PixelGroup<Lanes>& group) {
  const BackgroundScene& scene = tuned.scene;
  PerLane<Lanes> photons{};
  for_each_sample_point(scene.detector, [&](SamplePoint point) {
    Vec3PerLane<Lanes> directions;
    PerLane<Lanes> weights;
    trace_group<kPlain>(scene.detector, group, point, [&](int lane, const Ray& ray) {
      directions.set(lane, ray.direction);
      weights[lane] = scene.photon_scale * ray.solid_angle * ray.absorbed;
    });
    for (std::uint32_t n = 0; n < tuned.illumination_count; ++n) {
      const Illumination beam = tuned.illuminations[n];
      PerLane<Lanes> deflections;
      PerLane<Lanes> polarised;
      Lanes::each([&](int lane) {
        deflections[lane] = length(directions[lane] - beam.direction);
        polarised[lane] = beam.weight * weights[lane] * beam.polarisation(directions[lane]);
      });
      each_in_turn<Lanes>([&](int lane) {
        photons[lane] += polarised[lane] * tuned.tables.look_up(beam.spectrum, deflections[lane]);
      });
    }
  });
  return photons;
}

}  // namespace braggbench::ports
