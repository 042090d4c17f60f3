#include "reference/background.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace braggbench::reference {
namespace {

struct Interpolated {
  double value = 0;
  // The same sum with every part positive, expanded about the node on the left. Rounding errors
  // are in proportion to it, whichever form of the polynomial a port evaluates.
  double modulus = 0;
};

// The Lagrange polynomial through those of the nodes j - 1 ... j + 2 that exist.
Interpolated interpolate(const bb_scatterer& scatterer, double x) {
  const std::span nodes(scatterer.nodes_per_A, scatterer.node_count);
  const std::ptrdiff_t j = std::upper_bound(nodes.begin(), nodes.end(), x) - nodes.begin() - 1;
  const std::ptrdiff_t first = std::max<std::ptrdiff_t>(j - 1, 0);
  const std::ptrdiff_t last = std::min(j + 2, std::ssize(nodes) - 1);
  const double left = nodes[std::max<std::ptrdiff_t>(j, 0)];

  Interpolated sum;
  for (std::ptrdiff_t node = first; node <= last; ++node) {
    Interpolated term{scatterer.amplitudes[node], std::abs(scatterer.amplitudes[node])};
    for (std::ptrdiff_t other = first; other <= last; ++other) {
      if (other == node) continue;
      const double spacing = nodes[node] - nodes[other];
      term.value *= (x - nodes[other]) / spacing;
      term.modulus *= (std::abs(x - left) + std::abs(left - nodes[other])) / std::abs(spacing);
    }
    sum.value += term.value;
    sum.modulus += term.modulus;
  }
  return sum;
}

// F |F| at x = sin(theta) / lambda, which like its error is in 1/A.
Estimate intensity(const bb_scatterer& scatterer, double x, double x_error,
                   const Rounding& rounding) {
  const Interpolated centre = interpolate(scatterer, x);
  const Estimate amplitude =
      Estimate::exact(centre.value)
          .or_else(Estimate::exact(interpolate(scatterer, x - x_error).value))
          .or_else(Estimate::exact(interpolate(scatterer, x + x_error).value))
          .widened(8 * rounding.term_epsilon * centre.modulus);
  const auto signed_square = [](double f) { return f * std::abs(f); };
  return {signed_square(amplitude.value), signed_square(amplitude.low),
          signed_square(amplitude.high)};
}

}  // namespace

Estimate Background::operator()(std::uint64_t element) const {
  const bb_detector& detector = *problem_.detector;
  const bb_beam& beam = *problem_.beam;
  if (is_masked(detector, element)) return {};
  const Pixel pixel = locate(detector, element);

  Estimate sum;
  double moduli = 0;
  for (const SamplePoint& point : points_) {
    const Ray ray = trace(detector, pixel, point, rounding_);
    for (const bb_source& source : sources(beam)) {
      const Estimate weight = source.weight * ray.solid_angle * ray.absorbed *
                              polarisation(beam, source, ray, rounding_);
      const double x =
          (ray.direction - as_vector(source.direction)).norm() / (2 * source.wavelength_A);
      const double x_error = ray.direction_error / source.wavelength_A + rounding_.term_epsilon * x;
      for (const bb_scatterer& scatterer :
           std::span(problem_.scatterers, problem_.scatterer_count)) {
        const Estimate term =
            scatterer.molecules * weight * intensity(scatterer, x, x_error, rounding_);
        sum += term;
        moduli += term.largest_modulus();
      }
    }
  }

  const double terms =
      static_cast<double>(points_.size()) * beam.source_count * problem_.scatterer_count;
  const double subpixels = static_cast<double>(detector.oversample) * detector.oversample;
  const double scale = BB_ELECTRON_RADIUS_SQUARED_M2 * beam.fluence_per_m2 / subpixels;
  const auto* base_image = static_cast<const double*>(problem_.base.host);
  const double base = base_image == nullptr ? 0 : base_image[element];
  return Estimate::within(base, 2 * rounding_.term_epsilon * std::abs(base)) +
         scale * sum.widened(moduli * rounding_.sum_error(terms));
}

}  // namespace braggbench::reference
