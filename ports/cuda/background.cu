#include "ports/common/background_inputs.hpp"
#include "ports/cuda/pixel_grid.cuh"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {
namespace {

__global__ void background_baseline(const __grid_constant__ BackgroundScene scene, double* image) {
  fill_own_pixel(scene.detector, image, [&](Pixel pixel, std::uint64_t element) {
    return add_to_base(scene, element, baseline_photons(scene, pixel));
  });
}

template <bool kPlain, class Real>
__global__ void __launch_bounds__(kThreadsPerBlock)
    background_tuned(const __grid_constant__ TunedBackground<Real> tuned, double* image) {
  fill_own_pixels<1>(
      tuned.scene.detector, image,
      [&](const auto& group) { return tuned_photons<kPlain>(tuned, group); },
      [&](std::uint64_t element, double photons) {
        return add_to_base(tuned.scene, element, photons);
      });
}

void run_baseline(Context& context, BackgroundInputs& inputs, double* image) {
  const BackgroundScene scene = inputs.plan_baseline();
  PixelGrid{context, inputs.extent(), scene.detector.panel_count}.launch(background_baseline, scene,
                                                                         image);
}

template <class Real>
void run_tuned(Context& context, BackgroundInputs& inputs, double* image) {
  const TunedBackground<Real> tuned = inputs.plan_tuned<Real>();
  const bb_detector& detector = tuned.scene.detector;
  PixelGrid{context, inputs.extent(), detector.panel_count}.launch(
      is_flat_and_thin(detector) ? background_tuned<true, Real> : background_tuned<false, Real>,
      tuned, image);
}

}  // namespace

std::vector<bb_variant> background_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned<double>>("tuned", BB_FP64),
          make_variant<run_tuned<float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::cuda
