#include "ports/common/noise.hpp"
#include "ports/cuda/context.hpp"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {
namespace {

constexpr unsigned kThreads = 256;

template <bool kShortcuts>
__global__ void draw_counts(const NoiseScene scene, std::uint32_t* counts) {
  const std::uint64_t element = std::uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (element < scene.count) counts[element] = poisson_count<kShortcuts>(scene, element);
}

template <bool kShortcuts>
void run(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  const auto blocks = static_cast<unsigned>((inputs.output_count() + kThreads - 1) / kThreads);
  draw_counts<kShortcuts><<<blocks, kThreads, 0, context.stream()>>>(inputs.scene(), counts);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace

std::vector<bb_variant> noise_variants() {
  return {make_variant<run<false>>("baseline", BB_FP64), make_variant<run<true>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::cuda
