// The background on a GPU: one thread a pixel.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/background/inputs.hpp"
#include "ports/common/gpu/pixel_grid.cuh"
#include "ports/common/gpu/step_device.cuh"

namespace braggbench::ports::gpu {

template <class Card>
__global__ void background_baseline(BB_IN_PLACE BackgroundScene scene, double* image) {
  fill_own_pixel<Card>(scene.detector, image, [&](Pixel pixel, std::uint64_t element) {
    return add_to_base(scene, element, baseline_photons(scene, pixel));
  });
}

template <class Card, bool kPlain>
__global__ void __launch_bounds__(Card::kBlockThreads)
    background_tuned(BB_IN_PLACE TunedBackground tuned, double* image) {
  fill_own_pixels<Card, 1>(
      tuned.scene.detector, image,
      [&](const auto& group) { return tuned_photons<kPlain>(tuned, group); },
      [&](std::uint64_t element, double photons) {
        return add_to_base(tuned.scene, element, photons);
      });
}

template <class Card>
void run_background_baseline(Context& context, BackgroundInputs& inputs, double* image) {
  const BackgroundScene scene = inputs.plan_baseline();
  context.launch<background_baseline<Card>>(pixel_grid<Card>(inputs.extent(), scene.detector),
                                            scene, image);
}

template <class Card>
void run_background_tuned(Context& context, BackgroundInputs& inputs, double* image) {
  const TunedBackground tuned = inputs.plan_tuned(StepDevice<Card, true>(context));
  const Grid grid = pixel_grid<Card>(inputs.extent(), tuned.scene.detector);
  if (is_flat_and_thin(tuned.scene.detector)) {
    context.launch<background_tuned<Card, true>>(grid, tuned, image);
  } else {
    context.launch<background_tuned<Card, false>>(grid, tuned, image);
  }
}

template <class Card>
std::vector<bb_variant> background_variants() {
  return {make_variant<run_background_baseline<Card>>("baseline", BB_FP64),
          make_variant<run_background_tuned<Card>>("tuned", BB_FP64),
          make_variant<run_background_tuned<Card>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::gpu
