// The `tuned` and `mixed` variants of the amorphous background, for a group of pixels.
//
// Each curve is turned into one cubic for each interval, found through evenly spaced buckets. A
// spectrum is walked in order of wavenumber, so a cubic stays in registers until a line leaves it.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/background/baseline.hpp"

namespace braggbench::ports {

// F = c0 + t (c1 + t (c2 + t c3)) with t = x - origin, for x up to `end`.
template <class Real>
struct alignas(16) Piece {
  double origin_per_A;
  double end_per_A;
  Real c0;
  Real c1;
  Real c2;
  Real c3;
};

template <class Real>
struct PiecewiseCurve {
  const Piece<Real>* pieces;
  const std::int32_t* bucket_starts;  // for each bucket, the piece at its low end or an earlier one
  double first_node_per_A;
  double buckets_per_unit;
  double last_bucket;
  double molecules;
};

struct alignas(16) SpectralLine {
  double half_wavenumber_per_A;  // x = |d - k| / (2 lambda)
  double weight;
};

// Lines of increasing wavenumber that share a direction of travel.
struct Spectrum {
  Vec3 direction;
  Polarisation polarisation;
  const SpectralLine* lines;
  int line_count;
};

template <class Real>
struct TunedBackground {
  BackgroundScene scene;
  const PiecewiseCurve<Real>* curves;
  const Spectrum* spectra;
  std::uint32_t spectrum_count;
};

// The sum of weight F |F| over a spectrum, for a ray with |d - k| = deflection.
template <class Real>
BB_INLINE double spectrum_sum(const PiecewiseCurve<Real>& curve, const Spectrum& spectrum,
                              double deflection) {
  double sum = 0;
  Piece<Real> piece{};
  piece.end_per_A = -1;
  for (int l = 0; l < spectrum.line_count; ++l) {
    const SpectralLine line = spectrum.lines[l];
    const double x = deflection * line.half_wavenumber_per_A;
    if (x >= piece.end_per_A) {
      const double bucket = (x - curve.first_node_per_A) * curve.buckets_per_unit;
      const Piece<Real>* found =
          curve.pieces +
          curve.bucket_starts[static_cast<int>(smaller(larger(bucket, 0.0), curve.last_bucket))];
      while (x >= found->end_per_A) ++found;
      piece = *found;
    }
    const auto t = static_cast<Real>(x - piece.origin_per_A);
    const double amplitude = piece.c0 + t * (piece.c1 + t * (piece.c2 + t * piece.c3));
    sum += line.weight * amplitude * ::fabs(amplitude);
  }
  return sum;
}

// Photons, without the base image.
template <bool kPlain, class Lanes, class Real>
BB_INLINE PerLane<Lanes> tuned_photons(const TunedBackground<Real>& tuned,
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
    for (std::uint32_t s = 0; s < tuned.spectrum_count; ++s) {
      const Spectrum spectrum = tuned.spectra[s];
      PerLane<Lanes> deflections;
      PerLane<Lanes> polarised;
      Lanes::each([&](int lane) {
        deflections[lane] = length(directions[lane] - spectrum.direction);
        polarised[lane] = weights[lane] * spectrum.polarisation(directions[lane]);
      });
      for (std::uint32_t m = 0; m < scene.scatterer_count; ++m) {
        const PiecewiseCurve<Real> curve = tuned.curves[m];
        each_in_turn<Lanes>([&](int lane) {
          photons[lane] +=
              polarised[lane] * curve.molecules * spectrum_sum(curve, spectrum, deflections[lane]);
        });
      }
    }
  });
  return photons;
}

}  // namespace braggbench::ports
