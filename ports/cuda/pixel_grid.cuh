// Launches with one thread for each pixel.
#pragma once

#include <cstdint>

#include "ports/common/experiment.hpp"
#include "ports/common/experiment_inputs.hpp"
#include "ports/cuda/context.hpp"

namespace braggbench::ports::cuda {

// A warp covers 8 x 4 pixels: compact, so that few warps touch a spot, and 64 bytes wide.
inline constexpr unsigned kTileFast = 8;
inline constexpr unsigned kTileSlow = 16;
inline constexpr unsigned kThreadsPerTile = kTileFast * kTileSlow;

// Sets this thread's element to value_of(pixel, element), or to 0 if it is masked.
template <class ValueOf>
__device__ __forceinline__ void fill_own_pixel(const bb_detector& detector, double* image,
                                               const ValueOf& value_of) {
  const Pixel pixel{blockIdx.z, blockIdx.x * kTileFast + threadIdx.x,
                    blockIdx.y * kTileSlow + threadIdx.y};
  if (!is_on_panel(detector, pixel)) return;
  const std::uint64_t element = element_of(detector, pixel);
  image[element] = is_masked(detector, element) ? 0 : value_of(pixel, element);
}

struct PixelGrid {
  const Context& context;
  PanelExtent extent;
  std::uint32_t panel_count;

  template <class... Arguments>
  void launch(void (*kernel)(Arguments...), const Arguments&... arguments) const {
    const dim3 tiles((extent.fast + kTileFast - 1) / kTileFast,
                     (extent.slow + kTileSlow - 1) / kTileSlow, panel_count);
    kernel<<<tiles, dim3(kTileFast, kTileSlow), 0, context.stream()>>>(arguments...);
    check(cudaGetLastError(), "launching a kernel");
  }
};

}  // namespace braggbench::ports::cuda
