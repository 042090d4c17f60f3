#include "ports/common/functors/simulation.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/sycl/launch.hpp"

namespace braggbench::ports::sycl {
namespace {

double photons_in(const SimulationScene& scene, Pixel pixel) {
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

void run_baseline(Context& context, SimulationInputs& inputs, double* image) {
  const SimulationScene scene = inputs.plan_baseline();
  const PanelExtent extent = inputs.extent();
  const ::sycl::range<3> pixels(scene.detector.panel_count, extent.slow, extent.fast);
  context.queue().parallel_for(pixels, [=](::sycl::id<3> id) {
    const auto along = [&](int axis) { return static_cast<std::uint32_t>(id[axis]); };
    const Pixel pixel{along(0), along(2), along(1)};
    if (!is_on_panel(scene.detector, pixel)) return;
    const std::uint64_t element = element_of(scene.detector, pixel);
    image[element] = is_masked(scene.detector, element) ? 0 : photons_in(scene, pixel);
  });
  finish_pixels(TunedDevice(context), scene, extent, image);
}

}  // namespace

std::vector<bb_variant> simulation_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned_simulation<TunedDevice, double>>("tuned", BB_FP64),
          make_variant<run_tuned_simulation<TunedDevice, float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::sycl
