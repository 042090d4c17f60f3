#include "ports/common/algorithms/background/inputs.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/pixel_tiles.hpp"
#include "ports/kokkos/step_device.hpp"

namespace braggbench::ports::kokkos {
namespace {

struct BackgroundBaseline {
  BackgroundScene scene;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Pixel pixel, std::uint64_t element) const {
    return add_to_base(scene, element, baseline_photons(scene, pixel));
  }
};

template <bool kPlain>
struct BackgroundTuned {
  using Tiles = TunedTiling<1>;

  TunedBackground tuned;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Tiles::Group& group) const {
    return tuned_photons<kPlain>(tuned, group);
  }
  KOKKOS_FORCEINLINE_FUNCTION double finish(std::uint64_t element, double photons) const {
    return add_to_base(tuned.scene, element, photons);
  }
};

void run_baseline(Context& context, BackgroundInputs& inputs, double* photons) {
  Image(context, inputs, photons).fill_by_pixel(BackgroundBaseline{inputs.plan_baseline()});
}

void run_tuned(Context& context, BackgroundInputs& inputs, double* photons) {
  const TunedBackground tuned = inputs.plan_tuned(StepDevice<true>(context));
  const Image image(context, inputs, photons);
  if constexpr (kOnGpu) {
    if (is_flat_and_thin(tuned.scene.detector))
      return image.fill_by_group(BackgroundTuned<true>{tuned});
  }
  image.fill_by_group(BackgroundTuned<false>{tuned});
}

}  // namespace

std::vector<bb_variant> background_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned>("tuned", BB_FP64), make_variant<run_tuned>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::kokkos
