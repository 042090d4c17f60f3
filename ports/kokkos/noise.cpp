#include "ports/common/algorithms/noise/noise.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/launch.hpp"

namespace braggbench::ports::kokkos {
namespace {

template <bool kShortcuts>
struct DrawCounts {
  NoiseScene scene;
  Borrowed<std::uint32_t> counts;

  KOKKOS_FUNCTION void operator()(std::uint64_t element) const {
    counts(element) = poisson_count<kShortcuts>(scene, element);
  }
};

template <bool kShortcuts>
void run(Context& context, NoiseInputs& inputs, std::uint32_t* counts) {
  const Borrowed<std::uint32_t> output(counts, inputs.output_count());
  launch_range(context, output.size(), 4096, DrawCounts<kShortcuts>{inputs.scene(), output});
}

}  // namespace

std::vector<bb_variant> noise_variants() {
  return {make_variant<run<false>>("baseline", BB_FP64), make_variant<run<true>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::kokkos
