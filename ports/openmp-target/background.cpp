#include "ports/common/functors/background.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/openmp-target/launch.hpp"

namespace braggbench::ports::openmp_target {
namespace {

double photons_in(const BackgroundScene& scene, Pixel pixel) {
  const bb_detector& detector = scene.detector;
  double sum = 0;
  for (std::uint32_t layer = 0; layer < detector.layer_count; ++layer) {
    for (std::uint32_t v = 0; v < detector.oversample; ++v) {
      for (std::uint32_t u = 0; u < detector.oversample; ++u) {
        const Ray ray = trace(detector, pixel, {layer, v, u});
        for (std::uint32_t s = 0; s < scene.beam.source_count; ++s)
          sum += sample_term(scene, ray, scene.beam.sources[s]);
      }
    }
  }
  return scene.photon_scale * sum;
}

void run_baseline(Context& context, BackgroundInputs& inputs, double* image) {
  const BackgroundScene scene = inputs.plan_baseline();
  const PanelExtent extent = inputs.extent();
#pragma omp target device(context.device()) map(to : scene) is_device_ptr(image)
#pragma omp teams distribute parallel for collapse(3)
  for (std::uint32_t panel = 0; panel < scene.detector.panel_count; ++panel) {
    for (std::uint32_t slow = 0; slow < extent.slow; ++slow) {
      for (std::uint32_t fast = 0; fast < extent.fast; ++fast) {
        const Pixel pixel{panel, fast, slow};
        if (!is_on_panel(scene.detector, pixel)) continue;
        const std::uint64_t element = element_of(scene.detector, pixel);
        image[element] = is_masked(scene.detector, element)
                             ? 0
                             : add_to_base(scene, element, photons_in(scene, pixel));
      }
    }
  }
}

}  // namespace

std::vector<bb_variant> background_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned_background<TunedDevice>>("tuned", BB_FP64),
          make_variant<run_tuned_background<TunedDevice>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::openmp_target
