// The reciprocal map on a GPU: one thread a pixel, or one a short column on many frames.
#pragma once

#include <vector>

#include "ports/common/gpu/frame_device.cuh"
#include "ports/common/reciprocal_mapper.hpp"

namespace braggbench::ports::gpu {

template <class Card>
std::vector<bb_variant> reciprocal_map_variants() {
  using Device = FrameDevice<Card, false>;
  using Column = MapStrip<UnrolledLanes<8>, false>;
  return {make_variant<run_reciprocal_map<Device, MapPixel>>("baseline", BB_FP64),
          make_variant<run_reciprocal_map<Device, Column>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::gpu
