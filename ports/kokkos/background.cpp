#include "ports/common/functors/background.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/step_device.hpp"

namespace braggbench::ports::kokkos {
namespace {

KOKKOS_INLINE_FUNCTION double photons_in(const BackgroundScene& scene, Pixel pixel) {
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

struct BackgroundBaseline {
  BackgroundScene scene;
  Borrowed<double> image;

  KOKKOS_FUNCTION void operator()(std::uint32_t fast, std::uint32_t slow,
                                  std::uint32_t panel) const {
    const Pixel pixel{panel, fast, slow};
    if (!is_on_panel(scene.detector, pixel)) return;
    const std::uint64_t element = element_of(scene.detector, pixel);
    image(element) = is_masked(scene.detector, element)
                         ? 0
                         : add_to_base(scene, element, photons_in(scene, pixel));
  }
};

void run_baseline(Context& context, BackgroundInputs& inputs, double* image) {
  const BackgroundScene scene = inputs.plan_baseline();
  const PanelExtent extent = inputs.extent();
  launch<BackgroundBaseline>(
      context, all_pixels(context, extent.fast, extent.slow, scene.detector.panel_count),
      BackgroundBaseline{scene, Borrowed<double>(image, inputs.output_count())});
}

}  // namespace

std::vector<bb_variant> background_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned_background<StepDevice<true>>>("tuned", BB_FP64),
          make_variant<run_tuned_background<StepDevice<true>>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::kokkos
