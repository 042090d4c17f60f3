// The tuned background on a Device of images.hpp.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/background/inputs.hpp"
#include "ports/common/functors/images.hpp"

namespace braggbench::ports {

template <bool kPlain>
struct BackgroundTuned {
  static constexpr int kRowsOnGpu = 1;

  TunedBackground tuned;

  template <class Lanes>
  BB_INLINE PerLane<Lanes> operator()(const PixelGroup<Lanes>& group) const {
    return tuned_photons<kPlain>(tuned, group);
  }
  [[nodiscard]] BB_INLINE double finish(std::uint64_t element, double photons) const {
    return add_to_base(tuned.scene, element, photons);
  }
};

template <class Device>
void run_tuned_background(bb_context& context, BackgroundInputs& inputs, double* image) {
  const Device device(context);
  const TunedBackground tuned = inputs.plan_tuned(device);
  const ImageFiller<Device> fill{device, inputs.extent(), image};
  if constexpr (Device::kIsForGpu) {
    if (is_flat_and_thin(tuned.scene.detector)) return fill.by_group(BackgroundTuned<true>{tuned});
  }
  fill.by_group(BackgroundTuned<false>{tuned});
}

}  // namespace braggbench::ports
