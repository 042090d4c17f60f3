#include "ports/common/algorithms/noise/noise.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/openmp-target/launch.hpp"

namespace braggbench::ports::openmp_target {
namespace {

void run_baseline(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  const NoiseScene scene = inputs.scene();
#pragma omp target device(context.device()) map(to : scene) is_device_ptr(counts)
#pragma omp teams distribute parallel for
  for (std::uint64_t element = 0; element < scene.count; ++element)
    counts[element] = poisson_count<false>(scene, element);
}

struct DrawCounts {
  NoiseScene scene;
  std::uint32_t* counts;

  BB_STEP void operator()(std::uint64_t element) const {
    counts[element] = poisson_count<true>(scene, element);
  }
};

void run_tuned(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  const NoiseScene scene = inputs.scene();
  TunedDevice(context).each(scene.count, DrawCounts{scene, counts});
}

}  // namespace

std::vector<bb_variant> noise_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp_target
