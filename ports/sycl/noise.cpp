#include "ports/common/algorithms/noise/noise.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/sycl/launch.hpp"

namespace braggbench::ports::sycl {
namespace {

template <bool kShortcuts>
void run(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  const NoiseScene scene = inputs.scene();
  context.queue().parallel_for(scene.count, [=](std::size_t element) {
    counts[element] = poisson_count<kShortcuts>(scene, element);
  });
}

}  // namespace

std::vector<bb_variant> noise_variants() {
  return {make_variant<run<false>>("baseline", BB_FP64), make_variant<run<true>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::sycl
