// The reciprocal map on a GPU: one thread a pixel, or one a short strip on many frames.
#pragma once

#include <vector>

#include "ports/common/algorithms/reciprocal_map/reciprocal_mapper.hpp"
#include "ports/common/gpu/step_device.cuh"

namespace braggbench::ports::gpu {

template <class Card>
std::vector<bb_variant> reciprocal_map_variants() {
  using Device = StepDevice<Card, false>;
  using Strip = MapStrip<Gpu, UnrolledLanes<8>>;
  return {make_variant<run_reciprocal_map<Device, MapPixel<Gpu>>>("baseline", BB_FP64),
          make_variant<run_reciprocal_map<Device, Strip>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::gpu
