// Noise on a GPU: one thread a count.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/noise/noise.hpp"
#include "ports/common/gpu/linear_grid.cuh"

namespace braggbench::ports::gpu {

template <class Card, bool kShortcuts>
__global__ void draw_counts(const NoiseScene scene, std::uint32_t* counts) {
  const std::uint64_t element = thread_number<Card>();
  if (element < scene.count) counts[element] = poisson_count<kShortcuts>(scene, element);
}

template <class Card, bool kShortcuts>
void run_noise(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  context.launch<draw_counts<Card, kShortcuts>>(linear_grid<Card>(inputs.output_count()),
                                                inputs.scene(), counts);
}

template <class Card>
std::vector<bb_variant> noise_variants() {
  return {make_variant<run_noise<Card, false>>("baseline", BB_FP64),
          make_variant<run_noise<Card, true>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::gpu
