#include "ports/common/algorithms/background/inputs.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp/pixel_loops.hpp"
#include "ports/openmp/step_device.hpp"

namespace braggbench::ports::openmp {
namespace {

void run_baseline(Context& context, BackgroundInputs& inputs, double* image) {
  const BackgroundScene scene = inputs.plan_baseline();
  fill_by_pixel(context, scene.detector, inputs.extent(), image,
                [&](Pixel pixel, std::uint64_t element) {
                  return add_to_base(scene, element, baseline_photons(scene, pixel));
                });
}

void run_tuned(Context& context, BackgroundInputs& inputs, double* image) {
  const TunedBackground tuned = inputs.plan_tuned(StepDevice<true>(context));
  fill_by_tile(
      context, tuned.scene.detector, inputs.extent(), image,
      [&](const PixelGroup<TileLanes>& tile) { return tuned_photons<false>(tuned, tile); },
      [&](std::uint64_t element, double photons) {
        return add_to_base(tuned.scene, element, photons);
      });
}

}  // namespace

std::vector<bb_variant> background_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned>("tuned", BB_FP64), make_variant<run_tuned>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::openmp
