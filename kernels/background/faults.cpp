// The background with a thread for each pixel, and its faults.
#include <algorithm>
#include <cmath>

#include "kernels/background/parts.hpp"
#include "kernels/common/faults_images.hpp"
#include "model/background.hpp"
#include "ports/common/algorithms/background/inputs.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

// F |F| of one molecule.
double scattering_of(const bb_scatterer& scatterer, double x_per_A) {
  const double amplitude = amplitude_at(scatterer, x_per_A);
  return amplitude * std::abs(amplitude);
}

struct BackgroundPlan {
  using Problem = bb_background;
  using Element = double;
  static constexpr const char* kKernel = "background";

  explicit BackgroundPlan(const bb_background& given)
      : problem(copy_without_base(given)), base(given.base) {}

  [[nodiscard]] std::uint64_t output_count() const { return problem.detector.pixel_count(); }

  void run(Context& context, double* image) const {
    auto altered = problem.view();
    altered.base = base;
    BackgroundInputs inputs(context);
    inputs.load(altered, 0);
    const BackgroundScene scene = inputs.plan_baseline();
    std::vector<double>& sums = context.scratch;
    if (clears_sums) sums.clear();
    sums.resize(output_count());
    grid.launch(output_count(), [&](std::uint64_t element) {
      if (is_masked(scene.detector, element)) {
        image[element] = mask_clears_base ? 0 : add_to_base(scene, element, 0);
        return;
      }
      sums[element] += sum_for(scene, pixel_at(scene.detector, element));
      image[element] = add_to_base(scene, element, scene.photon_scale * sums[element]);
    });
  }

  [[nodiscard]] double sum_for(const BackgroundScene& scene, Pixel pixel) const {
    double sum = 0;
    for_each_sample_point(scene.detector, [&](SamplePoint point) {
      const Ray ray = trace(scene.detector, pixel, point);
      for (const bb_source& source : problem.beam.sources) {
        const Vec3 incident = as_vec3(source.direction);
        const double x_per_A = length(ray.direction - incident) / (2 * source.wavelength_A);
        const double weight = source.weight * ray.solid_angle * ray.absorbed *
                              Polarisation(scene.beam, incident)(ray.direction);
        for (std::uint32_t number = 0; number < scene.scatterer_count; ++number) {
          const bb_scatterer& scatterer = scene.scatterers[number];
          sum += weight * scatterer.molecules * scattering(scatterer, x_per_A);
        }
      }
    });
    return sum;
  }

  Background problem;
  bb_input base;
  Grid grid;
  bool clears_sums = true;
  bool mask_clears_base = true;
  decltype(&scattering_of) scattering = scattering_of;
};

double scattering_by_chords(const bb_scatterer& scatterer, double x_per_A) {
  const double* nodes = scatterer.nodes_per_A;
  const std::ptrdiff_t left =
      std::upper_bound(nodes + 1, nodes + scatterer.node_count - 1, x_per_A) - nodes - 1;
  return scattering_of({nodes + left, scatterer.amplitudes + left, 2, 1}, x_per_A);
}

void merge_spectrum(BackgroundPlan& plan) {
  std::vector<bb_source>& sources = plan.problem.beam.sources;
  double mean_A = 0;
  for (const bb_source& source : sources)
    mean_A += source.wavelength_A / static_cast<double>(sources.size());
  for (bb_source& source : sources) source.wavelength_A = mean_A;
}

constexpr Injection<BackgroundPlan> kBackgroundFaults[] = {
    {{"stale-buffer", "water-and-air", "The sums start from what the last run left"},
     [](BackgroundPlan& plan) { plan.clears_sums = false; }},
    {{"launch-failed", "water-and-air", "The launch fails, and nothing looks at its error"},
     [](BackgroundPlan& plan) {
       plan.grid.blocks_for = [](std::uint64_t) { return std::uint64_t{0}; };
     }},
    {{"base-overwritten", "water-and-air", "The image replaces the base instead of adding to it"},
     [](BackgroundPlan& plan) { plan.base = {}; }},
    {{"base-under-mask", "background-negative", "Masked pixels keep the base image's value"},
     [](BackgroundPlan& plan) { plan.mask_clears_base = false; }},
    {{"linear-curve", "water-and-air", "F is interpolated linearly", Precision::mixed},
     [](BackgroundPlan& plan) { plan.scattering = scattering_by_chords; }},
    {{"curve-clamped", "background-past-table", "Past its last node, F keeps that node's value"},
     [](BackgroundPlan& plan) {
       plan.scattering = [](const bb_scatterer& scatterer, double x_per_A) {
         const double last_per_A = scatterer.nodes_per_A[scatterer.node_count - 1];
         return scattering_of(scatterer, std::min(x_per_A, last_per_A));
       };
     }},
    {{"curve-sign-lost", "background-negative", "F^2 stands for F |F|"},
     [](BackgroundPlan& plan) {
       plan.scattering = [](const bb_scatterer& scatterer, double x_per_A) {
         return std::pow(amplitude_at(scatterer, x_per_A), 2);
       };
     }},
    {{"curve-at-q", "water-and-air", "F is looked up at |q|, not at sin(theta) / lambda"},
     [](BackgroundPlan& plan) {
       plan.scattering = [](const bb_scatterer& scatterer, double x_per_A) {
         return scattering_of(scatterer, 2 * x_per_A);
       };
     }},
    {{"first-material-only", "water-and-air", "Only the first material scatters"},
     [](BackgroundPlan& plan) {
       if (plan.problem.scatterers.size() > 1) plan.problem.scatterers.resize(1);
     }},
    {{"mean-wavelength", "water-and-air", "The mean wavelength stands for the spectrum"},
     merge_spectrum},
    {{"weights-ignored", "background-panels", "All sources weigh the same"},
     [](BackgroundPlan& plan) {
       std::vector<bb_source>& sources = plan.problem.beam.sources;
       for (bb_source& source : sources) source.weight = 1 / static_cast<double>(sources.size());
     }},
};

}  // namespace

void background_faults(Catalogue& catalogue) {
  catalogue.add<BackgroundPlan, kBackgroundFaults>({.small = "water-and-air",
                                                    .past_65536 = "background-past-65536",
                                                    .past_a_million = "background-megapixel",
                                                    .timed = "background-past-65536"});
}

}  // namespace braggbench::ports::faults
