#include "ports/common/noise.hpp"
#include "ports/cuda/linear_grid.cuh"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {
namespace {

template <bool kShortcuts>
__global__ void draw_counts(const NoiseScene scene, std::uint32_t* counts) {
  const std::uint64_t element = thread_number();
  if (element < scene.count) counts[element] = poisson_count<kShortcuts>(scene, element);
}

template <bool kShortcuts>
void run(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  launch_linear(context, inputs.output_count(), draw_counts<kShortcuts>, inputs.scene(), counts);
}

}  // namespace

std::vector<bb_variant> noise_variants() {
  return {make_variant<run<false>>("baseline", BB_FP64), make_variant<run<true>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::cuda
