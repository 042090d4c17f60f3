#include "ports/common/functors/simulation.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/step_device.hpp"

namespace braggbench::ports::kokkos {
namespace {

KOKKOS_INLINE_FUNCTION double photons_in(const SimulationScene& scene, Pixel pixel) {
  const bb_detector& detector = scene.detector;
  double sum = 0;
  for (std::uint32_t layer = 0; layer < detector.layer_count; ++layer) {
    for (std::uint32_t v = 0; v < detector.oversample; ++v) {
      for (std::uint32_t u = 0; u < detector.oversample; ++u) {
        const Ray ray = trace(detector, pixel, {layer, v, u});
        for (std::uint32_t s = 0; s < scene.beam.source_count; ++s) {
          const bb_source& source = scene.beam.sources[s];
          const Vec3 q = scattering_vector_per_A(ray, source);
          if (!is_within_dmin(scene, q)) continue;
          double scattering = 0;
          for (std::uint32_t c = 0; c < scene.cell_count; ++c)
            scattering += scattering_of(scene, source, scene.cells[c], q);
          sum += weight_of(scene, ray, source) * scattering;
        }
      }
    }
  }
  return scene.photon_scale * sum;
}

struct SimulateBaseline {
  SimulationScene scene;
  Borrowed<double> image;

  KOKKOS_FUNCTION void operator()(std::uint32_t fast, std::uint32_t slow,
                                  std::uint32_t panel) const {
    const Pixel pixel{panel, fast, slow};
    if (!is_on_panel(scene.detector, pixel)) return;
    const std::uint64_t element = element_of(scene.detector, pixel);
    image(element) = is_masked(scene.detector, element) ? 0 : photons_in(scene, pixel);
  }
};

void run_baseline(Context& context, SimulationInputs& inputs, double* image) {
  const SimulationScene scene = inputs.plan_baseline();
  const PanelExtent extent = inputs.extent();
  launch<SimulateBaseline>(
      context, all_pixels(context, extent.fast, extent.slow, scene.detector.panel_count),
      SimulateBaseline{scene, Borrowed<double>(image, inputs.output_count())});
  finish_pixels(StepDevice<true>(context), scene, extent, image);
}

}  // namespace

std::vector<bb_variant> simulation_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned_simulation<StepDevice<true>, double>>("tuned", BB_FP64),
          make_variant<run_tuned_simulation<StepDevice<true>, float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::kokkos
