#include "experiment/nanobragg/background_range.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "reference/background.hpp"
#include "support/geometry.hpp"

namespace braggbench {
namespace {

// A range of sin(theta) / lambda.
struct StolRange {
  double least_per_A = 0;
  double most_per_A = 0;
};

// For rays that leave the first source's direction at angles from `least_rad` to `most_rad`.
StolRange stol_range(const Beam& beam, double least_rad, double most_rad) {
  const Vector3d first(beam.sources.front().direction);
  StolRange range{INFINITY, 0};
  for (const bb_source& source : beam.sources) {
    const double tilt_rad = 2 * std::asin((Vector3d(source.direction) - first).norm() / 2);
    const auto stol_per_A = [&](double two_theta_rad) {
      return std::sin(std::clamp(two_theta_rad, 0.0, std::numbers::pi) / 2) / source.wavelength_A;
    };
    range = {std::min(range.least_per_A, stol_per_A(least_rad - tilt_rad)),
             std::max(range.most_per_A, stol_per_A(most_rad + tilt_rad))};
  }
  return range;
}

StolRange stol_range_seen(const Background& background) {
  const bb_detector detector = background.detector.view();
  const Vector3d first(background.beam.sources.front().direction);
  double least_cosine = 1;
  double most_cosine = -1;
  for (std::uint64_t element = 0; element < detector.pixel_count; ++element) {
    if (reference::is_masked(detector, element)) continue;
    const reference::Pixel pixel = reference::locate(detector, element);
    const double cosine =
        first.dot(reference::trace(detector, pixel, {}, reference::kFp64).direction);
    least_cosine = std::min(least_cosine, cosine);
    most_cosine = std::max(most_cosine, cosine);
  }
  return stol_range(background.beam, std::acos(std::min(most_cosine, 1.0)),
                    std::acos(std::max(least_cosine, -1.0)));
}

bool falls_below_zero(const ScatteringCurve& curve, const StolRange& range) {
  const auto line_at = [&](std::size_t node, double stol_per_A) {
    const double start = curve.nodes_per_A[node];
    return std::lerp(curve.amplitudes[node], curve.amplitudes[node + 1],
                     (stol_per_A - start) / (curve.nodes_per_A[node + 1] - start));
  };
  return (range.least_per_A < curve.nodes_per_A.front() && line_at(0, range.least_per_A) < 0) ||
         (range.most_per_A > curve.nodes_per_A.back() &&
          line_at(curve.nodes_per_A.size() - 2, range.most_per_A) < 0);
}

}  // namespace

void require_covering_tables(const Background& background, std::span<const Layer> layers) {
  const StolRange at_any_angle = stol_range(background.beam, 0, std::numbers::pi);
  std::optional<StolRange> seen;  // it takes a pass over the pixels
  for (std::size_t n = 0; n < layers.size(); ++n) {
    const ScatteringCurve& curve = background.scatterers[n].curve;
    if (!falls_below_zero(curve, at_any_angle)) continue;
    if (!seen) seen = stol_range_seen(background);
    if (!falls_below_zero(curve, *seen)) continue;
    reject(
        "the background table {} covers sin(theta)/lambda from {:g} to {:g} / A, but the detector "
        "sees {:.3g} to {:.3g}, and beyond the table's end the photons would be negative; extend "
        "it",
        layers[n].material, curve.nodes_per_A.front(), curve.nodes_per_A.back(), seen->least_per_A,
        seen->most_per_A);
  }
}

}  // namespace braggbench
