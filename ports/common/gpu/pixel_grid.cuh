// Launches over the pixels of a detector. A thread takes one pixel, or a few in one column.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/images/experiment.hpp"
#include "ports/common/algorithms/images/experiment_inputs.hpp"
#include "ports/common/gpu/kernel.cuh"

namespace braggbench::ports::gpu {

template <class Card>
inline constexpr unsigned kTileSlow = Card::kBlockThreads / Card::kTileFast;

template <class Card, int kRows>
__device__ __forceinline__ Pixel own_pixel(int row) {
  return {blockIdx.z, blockIdx.x * Card::kTileFast + threadIdx.x,
          (blockIdx.y * kTileSlow<Card> + threadIdx.y) * kRows + row};
}

// Sets this thread's element to value_of(pixel, element), or to 0 if it is masked.
template <class Card, class ValueOf>
__device__ __forceinline__ void fill_own_pixel(const bb_detector& detector, double* image,
                                               const ValueOf& value_of) {
  const Pixel pixel = own_pixel<Card, 1>(0);
  if (!is_on_panel(detector, pixel)) return;
  const std::uint64_t element = element_of(detector, pixel);
  image[element] = is_masked(detector, element) ? 0 : value_of(pixel, element);
}

// Sets each of this thread's elements to finish(element, its lane of values_of(group)), or to 0 if
// it is masked.
template <class Card, int kRows, class ValuesOf, class Finish>
__device__ __forceinline__ void fill_own_pixels(const bb_detector& detector, double* image,
                                                const ValuesOf& values_of, const Finish& finish) {
  using Lanes = UnrolledLanes<kRows>;
  PixelGroup<Lanes> group{detector.panels[blockIdx.z], {}, {}};
  bool any_wanted = false;
  Lanes::each([&](int row) {
    const Pixel pixel = own_pixel<Card, kRows>(row);
    group.fast[row] = own_pixel<Card, kRows>(0).fast;
    group.slow[row] = pixel.slow;
    any_wanted |= is_on_panel(detector, pixel) && !is_masked(detector, element_of(detector, pixel));
  });
  PerLane<Lanes> values{};
  if (any_wanted) values = values_of(group);
  Lanes::each([&](int row) {
    const Pixel pixel = own_pixel<Card, kRows>(row);
    if (!is_on_panel(detector, pixel)) return;
    const std::uint64_t element = element_of(detector, pixel);
    image[element] = is_masked(detector, element) ? 0 : finish(element, values[row]);
  });
}

template <class Card, int kRows = 1>
Grid pixel_grid(PanelExtent extent, const bb_detector& detector) {
  constexpr unsigned kFast = Card::kTileFast;
  constexpr unsigned kSlow = kRows * kTileSlow<Card>;
  return {
      {(extent.fast + kFast - 1) / kFast, (extent.slow + kSlow - 1) / kSlow, detector.panel_count},
      {kFast, kTileSlow<Card>}};
}

}  // namespace braggbench::ports::gpu
