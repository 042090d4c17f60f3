#include "ports/common/algorithms/simulation/inputs.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/pixel_tiles.hpp"
#include "ports/kokkos/step_device.hpp"

namespace braggbench::ports::kokkos {
namespace {

struct SimulateBaseline {
  SimulationScene scene;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Pixel pixel, std::uint64_t /*element*/) const {
    return baseline_photons(scene, pixel);
  }
};

template <bool kPlain, class Lattice>
struct SimulateTuned {
  // Pixels that share a GPU's thread share its loads and loop counters. Compact spots gain more
  // from each pixel skipping its own terms.
  using Tiles = TunedTiling<(kPlain && !Lattice::kCompact ? 2 : 1)>;

  TunedSimulation tuned;
  Lattice lattice;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const typename Tiles::Group& group) const {
    return tuned_photons<kPlain>(tuned, lattice, group);
  }
  KOKKOS_FORCEINLINE_FUNCTION static double finish(std::uint64_t /*element*/, double photons) {
    return photons;
  }
};

template <class Lattice>
struct SimulateSingleTerms {
  using Tiles = TunedTiling<4>;

  TunedSimulation tuned;
  Lattice lattice;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Tiles::Group& group) const {
    return single_term_photons(tuned, lattice, group);
  }
  KOKKOS_FORCEINLINE_FUNCTION static double finish(std::uint64_t /*element*/, double photons) {
    return photons;
  }
};

struct FinishPixels {
  SimulationScene scene;
  const double* photons;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Pixel pixel, std::uint64_t element) const {
    return apply_pixel_factors(scene, pixel, photons[element]);
  }
};

void run_baseline(Context& context, SimulationInputs& inputs, double* photons) {
  const SimulationScene scene = inputs.plan_baseline();
  const Image image(context, inputs, photons);
  image.fill_by_pixel(SimulateBaseline{scene});
  if (has_pixel_factors(scene.settings)) image.fill_by_pixel(FinishPixels{scene, photons});
}

// On a CPU the tests for the rarer features stand outside the SIMD loops, so one version serves
// all.
template <class Lattice>
void fill_tuned(const Image& image, const TunedSimulation& tuned, const Lattice& lattice) {
  if constexpr (kOnGpu) {
    constexpr unsigned kLeastBlocks = Lattice::kCompact ? 4 : 3;
    if (is_plain(tuned.scene))
      return image.fill_by_group<kLeastBlocks>(SimulateTuned<true, Lattice>{tuned, lattice});
  }
  image.fill_by_group<3>(SimulateTuned<false, Lattice>{tuned, lattice});
}

template <class Real>
void run_tuned(Context& context, SimulationInputs& inputs, double* photons) {
  const TunedSimulation tuned =
      inputs.plan_and_sum_if_sparse<Real>(StepDevice<true>(context), photons);
  const Image image(context, inputs, photons);
  const auto single_term = [&](const auto& lattice) {
    image.fill_by_group<3>(SimulateSingleTerms<std::decay_t<decltype(lattice)>>{tuned, lattice});
  };
  if (!tuned.is_sparse) {
    with_tuned_path<Real>(tuned, single_term,
                          [&](const auto& lattice) { fill_tuned(image, tuned, lattice); });
  }
  if (has_pixel_factors(tuned.scene.settings))
    image.fill_by_pixel(FinishPixels{tuned.scene, photons});
}

}  // namespace

std::vector<bb_variant> simulation_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned<double>>("tuned", BB_FP64),
          make_variant<run_tuned<float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::kokkos
