#include "campaign/image_check.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "kernels/common/images.hpp"
#include "kernels/simulation/parts.hpp"
#include "reference/background.hpp"
#include "reference/noise.hpp"
#include "reference/simulation.hpp"
#include "support/parallel.hpp"
#include "support/seeded.hpp"
#include "validate/judge.hpp"
#include "validate/rounding.hpp"
#include "validate/sample.hpp"

namespace braggbench {
namespace {

// A pixel of ExaFEL's image costs the reference 2,500 samples, and a count about one.
constexpr std::size_t kPredictedPixels = 128;
constexpr std::size_t kRandomPixels = 64;
constexpr std::size_t kPixelsOnEdges = 32;
constexpr std::size_t kBands = 32;
constexpr std::size_t kRandomCounts = 16384;

// Each image has a sample of its own.
std::uint64_t sample_seed_of(const Pulse& pulse) {
  return pulse.stream().seed << 32U | pulse.stream().image;
}

void add_random(Elements& sample, std::size_t count, std::size_t pixel_count, std::uint64_t seed) {
  for (std::size_t n = 0; n < count; ++n) {
    sample.push_back(static_cast<std::uint64_t>(static_cast<double>(pixel_count) *
                                                seeded_uniform(seed, sample.size(), 3)));
  }
}

Elements sample_of_pixels(const Pulse& pulse, std::span<const double> photons) {
  Elements sample = predicted_spots(pulse.spots());  // those closest to the Ewald sphere first
  sample.resize(std::min(sample.size(), kPredictedPixels));
  add_random(sample, kRandomPixels, photons.size(), sample_seed_of(pulse));

  const Elements edges = panel_edges(*pulse.spots().detector, sample_seed_of(pulse));
  for (std::size_t n = 0; n < kPixelsOnEdges; ++n)
    sample.push_back(edges[n * edges.size() / kPixelsOnEdges]);
  sample.push_back(photons.size() - 1);

  // A stray value shows as the brightest of its band, the faintest of all, or as no number.
  const auto add = [&](auto found) {
    if (found != photons.end()) sample.push_back(found - photons.begin());
  };
  const auto start_of = [&](std::size_t band) {
    return photons.begin() + static_cast<std::ptrdiff_t>(band * photons.size() / kBands);
  };
  for (std::size_t band = 0; band < kBands; ++band)
    add(std::max_element(start_of(band), start_of(band + 1)));
  add(std::min_element(photons.begin(), photons.end()));
  add(std::find_if(photons.begin(), photons.end(), [](double x) { return !std::isfinite(x); }));
  sort_and_unite(sample);
  return sample;
}

void require_right(const Pulse& pulse, const CheckedElement& one, std::string_view unit) {
  if (one.is_right()) return;
  const bb_detector& detector = *pulse.spots().detector;
  const reference::Pixel pixel = reference::locate(detector, one.element);
  throw PortError(
      Status::fail,
      fmt::format("image {} is wrong: pixel ({}, {}) of panel {} has {:.12g} {}, expected {:.12g} "
                  "within {:.2g}",
                  pulse.stream().image, pixel.fast, pixel.slow, pixel.panel - detector.panels,
                  one.found, unit, one.expected.value, one.bound()));
}

CheckTotals check_photons(const Pulse& pulse, ImagePrecisions precisions,
                          std::span<const double> photons, const Elements& sample) {
  const reference::Simulation spots(pulse.spots(), rounding_of(precisions.spots));
  std::optional<reference::Background> background;
  if (pulse.background() != nullptr)
    background.emplace(*pulse.background(), rounding_of(precisions.background));
  std::vector<CheckedElement> pixels(sample.size());
  in_parallel(sample.size(), 16, [&](std::uint64_t n, std::size_t) {
    pixels[n] = {sample[n], photons[sample[n]], spots(sample[n])};
    if (background) pixels[n].expected += (*background)(sample[n]);
  });

  CheckTotals totals{1, sample.size()};
  long double error_squares = 0;
  long double value_squares = 0;
  for (const CheckedElement& one : pixels) {
    require_right(pulse, one, "photons");
    error_squares += static_cast<long double>(one.error()) * one.error();
    value_squares += static_cast<long double>(one.expected.value) * one.expected.value;
    if (one.has_signal()) totals.bound_used = std::max(totals.bound_used, one.share_of_bound());
  }
  if (value_squares > 0)
    totals.rel_l2 = static_cast<double>(std::sqrt(error_squares / value_squares));
  return totals;
}

}  // namespace

void CheckTotals::add(const CheckTotals& other) {
  images += other.images;
  elements += other.elements;
  rel_l2 = std::max(rel_l2, other.rel_l2);
  bound_used = std::max(bound_used, other.bound_used);
}

CheckTotals check_image(const Pulse& pulse, ImagePrecisions precisions,
                        std::span<const double> photons, std::span<const std::uint32_t> counts) {
  Elements sample = sample_of_pixels(pulse, photons);
  const CheckTotals totals = check_photons(pulse, precisions, photons, sample);

  // Counts are exact, given the port's own photons.
  add_random(sample, kRandomCounts, counts.size(), sample_seed_of(pulse));
  sort_and_unite(sample);
  const bb_noise problem{sizeof problem,
                         {photons.data(), nullptr},
                         photons.size(),
                         pulse.stream().seed,
                         pulse.stream().image};
  const reference::Noise noise(problem, reference::kFp64);
  for (const std::uint64_t element : sample)
    require_right(pulse, {element, static_cast<double>(counts[element]), noise(element)}, "counts");
  return totals;
}

}  // namespace braggbench
