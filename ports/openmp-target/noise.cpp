#include "ports/common/algorithms/noise/noise.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/openmp-target/launch.hpp"

namespace braggbench::ports::openmp_target {
namespace {

template <bool kShortcuts>
void run(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  const NoiseScene scene = inputs.scene();
#pragma omp target device(context.device()) map(to : scene) is_device_ptr(counts)
#pragma omp teams distribute parallel for
  for (std::uint64_t element = 0; element < scene.count; ++element)
    counts[element] = poisson_count<kShortcuts>(scene, element);
}

}  // namespace

std::vector<bb_variant> noise_variants() {
  return {make_variant<run<false>>("baseline", BB_FP64), make_variant<run<true>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp_target
