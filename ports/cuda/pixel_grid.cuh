// Launches over the pixels of a detector. A thread takes one pixel, or a few in one column.
#pragma once

#include <cstdint>

#include "ports/common/experiment.hpp"
#include "ports/common/experiment_inputs.hpp"
#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {

// A warp is 8 x 4 threads: compact, so that few warps touch a spot, and 64 bytes wide.
inline constexpr unsigned kBlockFast = 8;
inline constexpr unsigned kBlockSlow = 16;
inline constexpr unsigned kThreadsPerBlock = kBlockFast * kBlockSlow;

template <int kRows>
__device__ __forceinline__ Pixel own_pixel(int row) {
  return {blockIdx.z, blockIdx.x * kBlockFast + threadIdx.x,
          (blockIdx.y * kBlockSlow + threadIdx.y) * kRows + row};
}

// Sets this thread's element to value_of(pixel, element), or to 0 if it is masked.
template <class ValueOf>
__device__ __forceinline__ void fill_own_pixel(const bb_detector& detector, double* image,
                                               const ValueOf& value_of) {
  const Pixel pixel = own_pixel<1>(0);
  if (!is_on_panel(detector, pixel)) return;
  const std::uint64_t element = element_of(detector, pixel);
  image[element] = is_masked(detector, element) ? 0 : value_of(pixel, element);
}

// Sets each of this thread's elements to finish(element, its lane of values_of(group)), or to 0 if
// it is masked.
template <int kRows, class ValuesOf, class Finish>
__device__ __forceinline__ void fill_own_pixels(const bb_detector& detector, double* image,
                                                const ValuesOf& values_of, const Finish& finish) {
  using Lanes = UnrolledLanes<kRows>;
  PixelGroup<Lanes> group{detector.panels[blockIdx.z], {}, {}};
  bool any_wanted = false;
  Lanes::each([&](int row) {
    const Pixel pixel = own_pixel<kRows>(row);
    group.fast[row] = own_pixel<kRows>(0).fast;
    group.slow[row] = pixel.slow;
    any_wanted |= is_on_panel(detector, pixel) && !is_masked(detector, element_of(detector, pixel));
  });
  PerLane<Lanes> values{};
  if (any_wanted) values = values_of(group);
  Lanes::each([&](int row) {
    const Pixel pixel = own_pixel<kRows>(row);
    if (!is_on_panel(detector, pixel)) return;
    const std::uint64_t element = element_of(detector, pixel);
    image[element] = is_masked(detector, element) ? 0 : finish(element, values[row]);
  });
}

struct PixelGrid {
  const Context& context;
  PanelExtent extent;
  std::uint32_t panel_count;

  template <int kRows = 1, class... Arguments>
  void launch(void (*kernel)(Arguments...), const Arguments&... arguments) const {
    const dim3 blocks((extent.fast + kBlockFast - 1) / kBlockFast,
                      (extent.slow + kRows * kBlockSlow - 1) / (kRows * kBlockSlow), panel_count);
    kernel<<<blocks, dim3(kBlockFast, kBlockSlow), 0, context.stream()>>>(arguments...);
    check(cudaGetLastError(), "launching a kernel");
  }
};

}  // namespace braggbench::ports::cuda
