#include "kernels/common/images.hpp"

#include "datasets/case_recipe.hpp"
#include "kernels/common/isolated_sum.hpp"
#include "reference/experiment.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kEdgePixels = 1024;

}  // namespace

Exposure exposure_of(const Case& source, std::optional<Model> model, InputContext& context) {
  lend_isolated_sum(context);
  Recipe recipe = read_recipe(source);
  recipe.model = model.value_or(recipe.model);
  return for_case(source, [&] { return build_exposure(std::move(recipe), context); });
}

void add_inputs(const bb_detector& detector, ProblemInputs& inputs) {
  inputs.detector = &detector;
  inputs.add("detector", &detector, 1, detector.panels, detector.mask);
  inputs.add("panels", detector.panels, detector.panel_count);
  inputs.add("mask", detector.mask, detector.pixel_count);
}

void add_inputs(const bb_beam& beam, ProblemInputs& inputs) {
  inputs.add("beam", &beam, 1, beam.sources);
  inputs.add("sources", beam.sources, beam.source_count);
}

void vary_detector(Detector& detector, const Variation& variation) {
  if (variation.varies(kUnnamedParts)) {
    variation.shrink(detector.settings.layer_thickness_m, kSlightChange);
    variation.shrink(detector.settings.attenuation_length_m, kSlightChange);
  }
  if (!variation.varies(kFirstPart)) return;
  for (bb_panel& panel : detector.panels) {
    for (double& part : panel.origin_m) part *= variation.factor(Draw::distance, kGeometryChange);
    panel.pixel_size_m /= variation.factor(Draw::pixel_size, kGeometryChange / 4);
  }
  variation.roll(detector.mask);
}

void vary_beam(Beam& beam, const Variation& variation) {
  for (bb_source& source : beam.sources) {
    variation.shrink_each(source.direction, kGeometryChange);
    store(Vector3d(source.direction).normalized(), source.direction);
    source.wavelength_A /= variation.factor(Draw::wavelength, kGeometryChange);
    variation.shrink(source.weight, kFreeChange);
  }
  variation.shrink(beam.settings.kahn_factor, kSlightChange);
  variation.shrink(beam.settings.fluence_per_m2, kFreeChange);
}

Elements panel_edges(const bb_detector& detector, std::uint64_t seed) {
  Elements elements;
  const std::size_t along_each_edge = 1 + kEdgePixels / 4 / detector.panel_count;
  for (const bb_panel& panel : std::span(detector.panels, detector.panel_count)) {
    const auto add = [&](std::uint64_t i, std::uint64_t j) {
      elements.push_back(panel.first_pixel + j * panel.fast_count + i);
    };
    const auto any_below = [&](std::uint32_t count) {
      return static_cast<std::uint64_t>(count * seeded_uniform(seed, elements.size(), 2));
    };
    for (const std::uint32_t j : {0U, panel.slow_count - 1}) {
      add(0, j);
      add(panel.fast_count - 1, j);
      for (std::size_t n = 0; n < along_each_edge; ++n) add(any_below(panel.fast_count), j);
    }
    for (const std::uint32_t i : {0U, panel.fast_count - 1}) {
      for (std::size_t n = 0; n < along_each_edge; ++n) add(i, any_below(panel.slow_count));
    }
  }
  return elements;
}

Oracle image_oracle(const bb_detector& detector, decltype(Oracle::evaluator) evaluator) {
  const auto describe = [&detector](std::uint64_t element) {
    const reference::Pixel pixel = reference::locate(detector, element);
    std::string place = fmt::format("pixel ({}, {})", pixel.fast, pixel.slow);
    if (detector.panel_count == 1) return place;
    return fmt::format("{} of panel {}", place, pixel.panel - detector.panels);
  };
  const auto edges = [&detector](std::uint64_t seed) { return panel_edges(detector, seed); };
  return {std::move(evaluator), edges, describe, std::nullopt, &detector};
}

bb_operations image_work(const bb_detector& detector, double samples, const Cost& ray,
                         const Cost& sample, Precision precision) {
  const auto pixels = static_cast<double>(detector.pixel_count);
  const auto masked = detector.mask == nullptr
                          ? 0
                          : std::count(detector.mask, detector.mask + detector.pixel_count, 0);
  const double live = pixels - static_cast<double>(masked);
  bb_operations work = bytes_moved(pixels * sizeof(double));
  add_cost(work, live * detector.layer_count * detector.oversample * detector.oversample, ray,
           precision);
  add_cost(work, samples * live / pixels, sample, precision);
  return work;
}

}  // namespace braggbench
